//! The shape of a plain list. It finds commas and spaces that may stand inside
//! a number rather than between two.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::{content::line_error, contest::ContestFile, list::is_separator};

const THOUSANDS: &str =
    "may be one number or several; remove the thousands separators, or put the list in [brackets]";
const DECIMAL: &str = "may have a decimal comma; write a point, or put the list in [brackets]";

fn pattern(body: &str) -> Regex {
    Regex::new(&format!(r"^[-+\u{{2212}}]?{body}$")).expect("the pattern is valid")
}

static COMMA_GROUPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[1-9][0-9]{0,2}(,[0-9]{3}){1,6}(\.[0-9]*)?"));
static SPACE_GROUPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[1-9][0-9]{0,2}(\p{Zs}[0-9]{3}){1,6}(\.[0-9]*)?"));
static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+,[0-9]+"));
/// Nobody writes the second number of a list as `050`.
static PADDED_GROUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)[1-9][0-9]{0,2}[,\p{Zs}]0[0-9]{2}(?-u:\b)").expect("the pattern is valid")
});

/// Follows a list's lines, in constant memory.
#[derive(Default)]
pub(super) struct Layout {
    /// Whether a column's name stands above the first line.
    pub(super) under_name: bool,
    pub(super) contest: ContestFile,
    lines: usize,
    numbers: usize,
    /// How many lines have one number.
    singles: usize,
    /// What the first number could count.
    first: Option<usize>,
    /// How many numbers the first two lines have, and the last.
    widths: [usize; 3],
    /// The first line of several numbers that could as well be one: its place, text and cause.
    joined: Option<(usize, String, &'static str)>,
    joined_lines: usize,
}

fn trimmed(line: &str) -> &str {
    line.trim_matches(is_separator)
}

impl Layout {
    /// Takes a line of `width` numbers, of which the `first` could count so many.
    pub(super) fn add(&mut self, first: Option<usize>, width: usize) {
        if self.lines == 0 {
            self.first = first;
        }
        self.widths[self.lines.min(2)] = width;
        self.widths[2] = width;
        self.lines += 1;
        self.numbers += width;
        self.singles += usize::from(width == 1);
        self.contest.add(first, width);
    }

    /// Fails on a line of several numbers that is doubtful by itself.
    pub(super) fn check_within(line: usize, text: &str) -> Result<()> {
        doubt_within(trimmed(text))
            .map_or(Ok(()), |(text, cause)| Err(line_error(line, text, cause)))
    }

    /// Notes a line of several numbers that could as well be one.
    pub(super) fn check_as_one(&mut self, line: usize, text: &str) {
        let text = trimmed(text);
        let cause = if COMMA_GROUPED.is_match(text) || SPACE_GROUPED.is_match(text) {
            Some(THOUSANDS)
        } else {
            DECIMAL_COMMA.is_match(text).then_some(DECIMAL)
        };
        if let Some(cause) = cause {
            self.joined
                .get_or_insert_with(|| (line, text.to_owned(), cause));
            self.joined_lines += 1;
        }
    }

    /// Fails if the lines could be a column of single numbers, some with a separator inside.
    pub(super) fn check_as_column(&self) -> Result<()> {
        let Some((line, text, cause)) = &self.joined else {
            return Ok(());
        };
        let Self { lines, singles, .. } = *self;
        let (has_space, all_could_be_one) =
            (text.contains(' '), singles + self.joined_lines == lines);
        let is_named = self.under_name && !has_space && all_could_be_one;
        let is_column = lines > 1 && (all_could_be_one || 2 * singles > lines);
        let is_contest =
            singles == 1 && self.has_lone_first() && self.first == Some(self.numbers - 1);
        let is_contest_file = self.contest.form().is_some() && (has_space || !all_could_be_one);
        let is_list = if *cause == THOUSANDS && !has_space {
            is_contest && self.widths[1] > 2
        } else {
            // `1 500` and `1,5` are usually two numbers, so it takes single numbers around them.
            is_contest || singles == usize::from(self.widths[2] == 1)
        };
        match (is_named && !is_contest) || (is_column && !is_list && !is_contest_file) {
            true => Err(line_error(*line, text, cause)),
            false => Ok(()),
        }
    }

    pub(super) fn starts_alone(&self) -> bool {
        self.widths[0] == 1
    }

    /// Whether the first number stands alone above a longer line, as in contests.
    pub(super) fn has_lone_first(&self) -> bool {
        self.starts_alone() && self.widths[1] > 1
    }

    /// How many lines have several numbers.
    pub(super) fn rows(&self) -> usize {
        self.lines - self.singles
    }
}

/// A line that has one kind of separator may have another inside its numbers.
fn doubt_within(line: &str) -> Option<(&str, &'static str)> {
    // Quotes say where each number ends.
    line.split(['"', '\'', '“', '”'])
        .step_by(2)
        .find_map(|text| {
            let is_part = |part: &&str| part.len() < line.len();
            let words = text.split(|c: char| c.is_whitespace() || c == ';');
            let comma_grouped = (words.map(|word| word.trim_matches(',')).filter(is_part))
                .find(|word| word.contains(',') && COMMA_GROUPED.is_match(word));
            let space_grouped = (text.split([',', ';', '\t']).map(str::trim).filter(is_part))
                .find(|cell| cell.contains(char::is_whitespace) && SPACE_GROUPED.is_match(cell));
            let padded = PADDED_GROUP.find(text).map(|found| found.as_str());
            if let Some(text) = comma_grouped.or(space_grouped).or(padded) {
                return Some((text, THOUSANDS));
            }
            let mut cells = text.split([';', '\t']).map(str::trim).filter(is_part);
            let decimal = cells.find(|cell| cell.contains(',') && DECIMAL_COMMA.is_match(cell));
            decimal.map(|text| (text, DECIMAL))
        })
}
