//! One number, in any spelling that has exactly one whole value.

use std::sync::LazyLock;

use regex::Regex;

const TOO_LARGE: &str = "does not fit in a 64-bit integer";
pub(super) const EMPTY: &str = "has an empty cell amid the numbers";

static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^
        ( [-+\u{2212}\u{2013}]? )
        ( [0-9]+ | [1-9][0-9]{0,2} (?: [,\s][0-9]{3} )+ )
        (?: \. ([0-9]*) )?
        (?: [eE] ([-+]?[0-9]{1,4}) )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The value of `text`, or the cause for which it has none. Thousands may be
/// grouped: whoever passes such text has seen that it is a single cell.
pub(super) fn parse(text: &str) -> Result<i64, &'static str> {
    if let Ok(number) = text.parse() {
        return Ok(number);
    }
    let text = text.trim();
    let text = (text
        .strip_prefix("np.int64(")
        .and_then(|text| text.strip_suffix(')')))
    .unwrap_or(text);
    if matches!(text, "..." | "…") {
        return Err("stands for numbers that were left out; print the whole array");
    }
    let parts = SPELLING.captures(text).ok_or("is not a number")?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let (whole, fraction, exponent) = (part(2), part(3), part(4));
    if exponent.is_empty() && fraction.len() == 3 && whole.len() <= 3 && !whole.starts_with('0') {
        return Err(
            "may have a decimal point or a thousands separator; write it as a plain integer",
        );
    }

    let mut digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    let point = digits
        .len()
        .saturating_add_signed(exponent.parse().unwrap_or(0));
    digits += fraction;
    let Some((integer, rest)) = digits.split_at_checked(point) else {
        return Err("may have been rounded; write out all its digits");
    };
    if rest.bytes().any(|digit| digit != b'0') {
        return Err("is not a whole number");
    }
    let sign = if matches!(part(1), "" | "+") { "" } else { "-" };
    format!("{sign}0{integer}").parse().map_err(|_| TOO_LARGE)
}

/// Whether `text` is meant as a number, right or wrong, rather than as a word.
pub(super) fn is_meant(text: &str) -> bool {
    let bare = text.trim().trim_start_matches([
        '-', '+', '\u{2212}', '\u{2013}', '.', '$', '€', '£', '[', '(',
    ]);
    let missing = ["nan", "inf", "null", "none", "na", "n/a", "#n/a"];
    bare.starts_with(char::is_numeric)
        || bare.starts_with("np.")
        || (bare.starts_with('#') && bare.ends_with(['!', '?']) && !bare.contains(' '))
        || missing.iter().any(|word| bare.eq_ignore_ascii_case(word))
}
