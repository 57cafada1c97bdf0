//! Finds commas and spaces that may stand inside a number rather than between two.

use std::sync::LazyLock;

use regex::Regex;

const THOUSANDS: &str =
    "may be one number or several; remove the thousands separators, or put the list in [brackets]";
const DECIMAL: &str =
    "may have a decimal comma; write whole numbers, or put the list in [brackets]";

fn pattern(body: &str) -> Regex {
    Regex::new(&format!(r"^[-+\u{{2212}}]?{body}$")).expect("the pattern is valid")
}

static COMMA_GROUPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[1-9][0-9]{0,2}(,[0-9]{3}){1,6}(\.0*)?"));
static SPACE_GROUPED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[1-9][0-9]{0,2}(\p{Zs}[0-9]{3}){1,6}"));
static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+,[0-9]+"));
/// Nobody writes the second number of a list as `050`.
static PADDED_GROUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u:\b)[1-9][0-9]{0,2}[,\p{Zs}]0[0-9]{2}(?-u:\b)").expect("the pattern is valid")
});

/// A line, its doubtful text, and the cause.
type Doubt<'a> = (usize, &'a str, &'static str);

/// The shape of a list's lines.
#[derive(Default)]
pub(super) struct Layout<'a> {
    /// How many numbers each line has.
    widths: Vec<usize>,
    /// The first doubt that a line raises by itself.
    within_line: Option<Doubt<'a>>,
    /// The first line of several numbers that could as well be one, and how many there are.
    joined: Option<Doubt<'a>>,
    joined_lines: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn add(&mut self, line: usize, text: &'a str, width: usize) {
        self.widths.push(width);
        if width == 1 {
            return;
        }
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
        let cause = if COMMA_GROUPED.is_match(text) || SPACE_GROUPED.is_match(text) {
            Some(THOUSANDS)
        } else {
            DECIMAL_COMMA.is_match(text).then_some(DECIMAL)
        };
        if let Some(cause) = cause {
            self.joined.get_or_insert((line, text, cause));
            self.joined_lines += 1;
        }
        if self.within_line.is_none() {
            self.within_line = doubt_within(text).map(|(text, cause)| (line, text, cause));
        }
    }

    pub(super) fn doubt(&self, nums: &[i64]) -> Option<Doubt<'a>> {
        self.within_line.or_else(|| self.doubt_as_column(nums))
    }

    /// Whether the lines could be a column of single numbers, some with a separator inside.
    fn doubt_as_column(&self, nums: &[i64]) -> Option<Doubt<'a>> {
        let doubt @ (_, text, cause) = self.joined?;
        let lines = self.widths.len();
        let singles = self.widths.iter().filter(|&&width| width == 1).count();
        let is_column = lines > 1 && (singles + self.joined_lines == lines || 2 * singles > lines);
        let is_contest =
            singles == 1 && self.has_lone_first() && usize::try_from(nums[0]) == Ok(nums.len() - 1);
        let is_list = if cause == THOUSANDS && !text.contains(' ') {
            is_contest && self.widths[1] > 2
        } else {
            // `1 500` and `1,5` are usually two numbers, so it takes single numbers around them.
            is_contest || singles == usize::from(self.widths[lines - 1] == 1)
        };
        (is_column && !is_list).then_some(doubt)
    }

    pub(super) fn has_lone_first(&self) -> bool {
        matches!(self.widths[..], [1, second, ..] if second > 1)
    }

    /// The width of several lines that all have the same few numbers, as a table's do.
    pub(super) fn grid_width(&self) -> Option<usize> {
        let (&width, rest) = self.widths.split_first()?;
        (width > 1 && rest.len() >= width && rest.iter().all(|&other| other == width))
            .then_some(width)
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
