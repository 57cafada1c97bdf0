//! One number, in any spelling that has exactly one value.

use anyhow::Result;
use regex::regex;

use super::reading::{Mark, Point, Reading, line_error};
use crate::cli::game::Array;
use crate::game::{self, Decimal};

pub(super) const EMPTY: &str = "has an empty cell amid the numbers";
pub(super) const LEFT_OUT: &str = "stands for numbers that were left out; print the whole array";
const POINT: &str =
    "may have a decimal point or a thousands separator; --decimal-mark point or comma tells which";

/// Its groups are the sign, the whole part, the fraction, the exponent's letter, the exponent and a suffix.
fn spelling() -> &'static regex::Regex {
    regex!(
        r"(?x) ^ ( [-+\u{2212}\u{2013}]? )
        ( [0-9]* | [1-9][0-9]{0,2} (?: [,\s][0-9]{3} )+ ) (?: \. ([0-9]*) )?
        (?: ([eE]) ([-+]?[0-9]{1,4}) )? ( LL? | n | [iu](?:32|64) )? $"
    )
}

/// Who wrote a number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    /// People or a spreadsheet, to whom `1.000` may be a thousand, and `(5)` is negative.
    Plain,
    /// The same, right under the name of a column.
    UnderName,
    /// A program or a programmer: within brackets, a point is a decimal point.
    Code,
}

/// Whether `text` is meant as a number, right or wrong, rather than as a word.
pub(super) fn is_meant(text: &str) -> bool {
    if let [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] = text.as_bytes() {
        return true;
    }
    let bare = (text.trim()).trim_start_matches(|c| "-+\u{2212}\u{2013}\u{fffd}.$€£[(".contains(c));
    let missing = ["nan", "inf", "null", "none", "na", "n/a", "#n/a"];
    bare.starts_with(char::is_numeric)
        || bare.starts_with("np.")
        || (bare.starts_with('#') && bare.ends_with(['!', '?']) && !bare.contains(' '))
        || missing.iter().any(|word| bare.eq_ignore_ascii_case(word))
}

/// Whether `text` is one number, with either decimal mark.
pub(super) fn is_number(text: &str) -> bool {
    let text = inside(text, "(").unwrap_or(text);
    text.contains(|c: char| c.is_ascii_digit())
        && (spelling().is_match(text) || spelling().is_match(&with_point(text)))
}

/// Whether a number stands anywhere in `text`. The digits of a name, such as `i64`, are none.
pub(super) fn has_number(text: &str) -> bool {
    regex!(r"(?:^|[^\p{L}\d_])\d").is_match(text)
}

fn inside<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once('(').filter(|_| text.starts_with(opening))?;
    rest.strip_suffix(')')
}

fn with_point(text: &str) -> String {
    text.replace('.', " ").replace(',', ".")
}

/// Collects one game's numbers.
pub(super) struct Numbers<'a> {
    pub(super) reading: &'a mut Reading,
    pub(super) syntax: Syntax,
    pub(super) array: Array,
}

impl<'a> Numbers<'a> {
    pub(super) fn new(reading: &'a mut Reading, syntax: Syntax) -> Self {
        if reading.options.decimal_mark.is_some() || syntax == Syntax::Code {
            reading.point = Point::Decimal;
        } else if !reading.is_in_pieces {
            reading.point = Point::Unseen;
        }
        Self {
            reading,
            syntax,
            array: Array::default(),
        }
    }

    pub(super) fn has_decimal_comma(&self) -> bool {
        self.reading.options.decimal_mark == Some(Mark::Comma) && self.syntax != Syntax::Code
    }

    /// Thousands may be grouped: whoever passes such text has seen that it is a single cell.
    pub(super) fn push(&mut self, line: usize, text: &str) -> Result<()> {
        let number = (text.parse::<i64>().map(Decimal::from))
            .or_else(|_| self.parse(line, text.trim()))
            .map_err(|cause| line_error(line, text, cause))?;
        self.array.push(number);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<Array> {
        if !self.reading.is_in_pieces {
            self.reading.end_game()?;
        }
        Ok(self.array)
    }

    fn parse(&mut self, line: usize, cell: &str) -> Result<Decimal, &'static str> {
        let (is_code, round) = (self.syntax == Syntax::Code, self.reading.options.round);
        let amount = inside(cell, "(").filter(|_| !is_code);
        amount.inspect(|_| self.reading.note("a number in parentheses is negative"));
        let text = amount.or(inside(cell, "np.")).unwrap_or(cell);
        let converted = self.has_decimal_comma().then(|| with_point(text));
        let Some(parts) = spelling().captures(converted.as_deref().unwrap_or(text)) else {
            let has_comma = converted.is_none() && text.contains(',') && is_number(text);
            return Err(match text {
                "..." | "…" => LEFT_OUT,
                _ if has_comma => "has a decimal comma; --decimal-mark comma reads it",
                _ => "is not a number",
            });
        };
        let [sign, whole, fraction, e, exponent, suffix] =
            [1, 2, 3, 4, 5, 6].map(|index| parts.get(index).map_or("", |part| part.as_str()));
        let digits = whole.replace(|c: char| !c.is_ascii_digit(), "") + fraction;
        let is_signed_twice = amount.is_some() && !sign.is_empty();
        if digits.is_empty() || is_signed_twice || !(is_code || suffix.is_empty()) {
            return Err("is not a number");
        }
        let could_group = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
        if could_group && fraction.len() == 3 && e.is_empty() {
            if let Point::Unseen = self.reading.point {
                self.reading.point = Point::InDoubt(line_error(line, cell, POINT));
            }
        } else if !fraction.is_empty() {
            self.reading.point = Point::Decimal;
        }
        // Programs that shorten a number write the plus, and a point or a capital.
        let shift = exponent.parse().unwrap_or(0) - fraction.len() as i32;
        let is_padded = shift > 0 && exponent.starts_with('+') && round.is_none();
        if is_padded && (e == "E" || !fraction.is_empty()) {
            return Err("may have been rounded; write all its digits, or accept that with --round");
        }
        let is_positive = matches!(sign, "" | "+") && amount.is_none();
        let sign = if is_positive { "" } else { "-" };
        let (digits, shift) = match round.map(|places| -i32::from(places)) {
            Some(last) if shift < last => (rounded(&digits, (last - shift) as usize), last),
            _ => (digits, shift),
        };
        (format!("{sign}{digits}e{shift}").parse()).map_err(|error| match error {
            game::Error::InvalidDecimal { cause } => cause,
            _ => "has more than 38 digits",
        })
    }
}

/// Without the last `count` digits, half to even.
fn rounded(digits: &str, count: usize) -> String {
    let padded = format!("{digits:0>0$}", count + 1);
    let (kept, rest) = padded.split_at(padded.len() - count);
    let Ok(units) = kept.parse::<u128>() else {
        return kept.to_owned();
    };
    let is_up = (rest.trim_end_matches('0'), units % 2) > ("5", 0);
    units.saturating_add(is_up.into()).to_string()
}
