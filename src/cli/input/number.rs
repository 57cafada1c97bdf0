//! One number, in any spelling that has exactly one value.

use std::sync::LazyLock;

use regex::Regex;

use crate::game::{self, Decimal};

pub(super) const EMPTY: &str = "has an empty cell amid the numbers";
pub(super) const LEFT_OUT: &str = "stands for numbers that were left out; print the whole array";

/// Who wrote a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    /// People or a spreadsheet, to whom `1.000` may be a thousand.
    Plain,
    /// A program or a programmer: within brackets, a point is a decimal point.
    Code,
}

static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^
        ( [-+\u{2212}\u{2013}]? )
        ( [0-9]* | [1-9][0-9]{0,2} (?: [,\s][0-9]{3} )+ )
        (?: \. ([0-9]*) )?
        (?: ([eE]) ([-+]?[0-9]{1,4}) )?
        ( LL? | n | [iu](?:32|64) )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The value of `text`, or the cause for which it has none. Thousands may be
/// grouped: whoever passes such text has seen that it is a single cell.
#[inline]
pub(super) fn parse(text: &str, syntax: Syntax) -> Result<Decimal, &'static str> {
    text.parse::<i64>()
        .map(Decimal::from)
        .or_else(|_| parse_rare(text.trim(), syntax))
}

fn parse_rare(text: &str, syntax: Syntax) -> Result<Decimal, &'static str> {
    let scalar = text
        .strip_prefix("np.")
        .and_then(|call| call.strip_suffix(')')?.split_once('('));
    let text = scalar.map_or(text, |(_, inside)| inside);
    if matches!(text, "..." | "…") {
        return Err(LEFT_OUT);
    }
    let Some(parts) = SPELLING.captures(text) else {
        let has_comma = SPELLING.is_match(&text.replacen(',', ".", 1));
        return Err(if has_comma {
            "has a decimal comma; write a point"
        } else {
            "is not a number"
        });
    };
    let [sign, whole, fraction, e, exponent, suffix] =
        [1, 2, 3, 4, 5, 6].map(|index| parts.get(index).map_or("", |part| part.as_str()));
    if whole.len() + fraction.len() == 0 || (syntax == Syntax::Plain && !suffix.is_empty()) {
        return Err("is not a number");
    }
    let could_group =
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
    if syntax == Syntax::Plain && could_group && e.is_empty() {
        return Err(
            "may have a decimal point or a thousands separator; remove the separator, or add a 0 to the decimal",
        );
    }
    // Programs that shorten a number write the plus, and a point or a capital.
    let is_padded = exponent
        .parse()
        .is_ok_and(|shift: usize| shift > fraction.len());
    if is_padded && exponent.starts_with('+') && (e == "E" || !fraction.is_empty()) {
        return Err("may have been rounded; write out all its digits");
    }

    let sign = if matches!(sign, "" | "+") { "" } else { "-" };
    let whole = whole.replace(|character: char| !character.is_ascii_digit(), "");
    (format!("{sign}{whole}.{fraction}{e}{exponent}").parse()).map_err(|error| match error {
        game::Error::InvalidDecimal { cause } => cause,
        _ => "has more than 38 digits",
    })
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
