//! A table's row that holds the sum of the others.

use regex::regex;

use crate::{cli::game::Array, game::Decimal};

/// Whether `cell` is the word itself, as in `Total`, `Grand total (EUR):` or, under `points`, `Total points`.
pub(super) fn is_label(cell: &str, column: &str) -> bool {
    let label = regex!(
        r"(?i)^[^\p{L}\d]*(?:grand |sub-?)?(?:total[se]?|totaal|sum|summ[ae])\b(?: of\b)?([^(]*)"
    );
    label.is_match(cell)
        && label.captures(cell).is_some_and(|label| {
            let rest = label[1].trim_matches(|c: char| !c.is_alphanumeric());
            rest.is_empty() || rest.eq_ignore_ascii_case(column)
        })
}

/// Whether the last number is the sum of the others, but for what rounding each to `round` places has lost.
pub(super) fn ends_in_sum(nums: &Array, round: Option<u8>) -> bool {
    let mut numbers = (0..nums.len()).filter_map(|index| nums.get(index));
    let finest = numbers.clone().map(|it| it.places()).max();
    let places = round.map(u32::from).or(finest).unwrap_or(0);
    let units = |it: Decimal| it.units().checked_mul(Decimal::power(places - it.places()));
    let last = numbers.next_back().and_then(units);
    let gap = last.and_then(|last| numbers.try_fold(last, |gap, it| gap.checked_sub(units(it)?)));
    let lost = round.map_or(0, |_| nums.len() as u128 / 2);
    gap.is_some_and(|gap| gap.unsigned_abs() <= lost)
}
