//! Numbers with separators between them, read a piece of text at a time.

use anyhow::{Result, bail};

use super::content::{Array, as_count, line_error};
use super::number::{self, Syntax};
use super::{layout::Layout, simple};

pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// The same, for text that is not yet decoded.
pub(super) fn is_gap(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || b",;".contains(byte)
}

/// Of the first few cells, whether each is meant as a number.
pub(super) fn sample(text: &str) -> Vec<bool> {
    let first = cells(text).take(64);
    first.map(|(_, cell)| number::is_meant(cell)).collect()
}

/// The cells of a line, without their quotes, each with the separators before it.
pub(super) fn cells(mut line: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (gap, rest) = line.split_at(line.find(|character| !is_separator(character))?);
        let quoted = [('"', '"'), ('\'', '\''), ('“', '”')]
            .iter()
            .find_map(|&(open, close)| {
                let (cell, after) = rest.strip_prefix(open)?.split_once(close)?;
                after
                    .chars()
                    .next()
                    .is_none_or(is_separator)
                    .then_some((cell, after))
            });
        let cell;
        (cell, line) =
            quoted.unwrap_or_else(|| rest.split_at(rest.find(is_separator).unwrap_or(rest.len())));
        Some((gap, cell))
    })
}

pub(super) struct List {
    syntax: Syntax,
    line: usize,
    /// How many numbers the current line has so far, and what the first could count.
    width: usize,
    first: Option<usize>,
    /// The empty columns to the left of all numbers, which are only a margin.
    indent: Option<usize>,
    pub(super) layout: Layout,
}

impl List {
    pub(super) fn new(syntax: Syntax, line: usize) -> Self {
        Self {
            syntax,
            line,
            width: 0,
            first: None,
            indent: None,
            layout: Layout::default(),
        }
    }

    /// The numbers of a whole list.
    pub(super) fn read(mut self, text: &str) -> Result<Array> {
        let nums = self.feed(text)?;
        self.finish()?;
        Ok(nums)
    }

    /// The numbers of the next piece, which may end within a line, but not within a cell or a gap.
    pub(super) fn feed(&mut self, mut piece: &str) -> Result<Array> {
        let mut nums = Array::default();
        while !piece.is_empty() {
            let earlier = self.width;
            let len = match self.read_simple(piece, &mut nums) {
                Some(len) => len,
                None => self.read_any(piece, &mut nums)?,
            };
            if self.is_doubtful() && earlier == 0 {
                self.layout.check_as_one(self.line, &piece[..len]);
            }
            if len < piece.len() {
                self.end_line();
            }
            piece = &piece[piece.len().min(len + 1)..];
        }
        Ok(nums)
    }

    /// As [`read_any`](Self::read_any), if the line is [`simple`].
    fn read_simple(&mut self, piece: &str, nums: &mut Array) -> Option<usize> {
        let (Array::Whole(nums), 0, None | Some(0)) = (nums, self.width, self.indent) else {
            return None;
        };
        let before = nums.len();
        let len = simple::read_line(piece.as_bytes(), nums)?;
        (self.width, self.indent) = (nums.len() - before, Some(0));
        self.first = nums[before].try_into().ok();
        Some(len)
    }

    /// Appends the numbers of the first line of `piece`, and tells its length.
    fn read_any(&mut self, piece: &str, nums: &mut Array) -> Result<usize> {
        let text = piece.split_once('\n').map_or(piece, |(line, _)| line);
        for (gap, cell) in cells(text) {
            let borders = self.borders(gap);
            let is_in_place = match self.width {
                0 => borders == *self.indent.get_or_insert(borders),
                _ => borders <= 1,
            };
            if !is_in_place || cell.trim().is_empty() {
                bail!(line_error(self.line, text, number::EMPTY));
            }
            let number = number::parse(cell, self.syntax)
                .map_err(|cause| line_error(self.line, cell, cause))?;
            if self.width == 0 {
                self.first = as_count(number);
            }
            self.width += 1;
            nums.push(number);
        }
        if self.is_doubtful() {
            Layout::check_within(self.line, text)?;
        }
        Ok(text.len())
    }

    /// Whether a separator on the current line might stand inside a number.
    fn is_doubtful(&self) -> bool {
        self.syntax == Syntax::Plain && self.width > 1
    }

    /// Fails if the lines, taken together, have two readings.
    pub(super) fn finish(&mut self) -> Result<()> {
        self.end_line();
        self.layout.check_as_column()
    }

    pub(super) fn has_margin(&self) -> bool {
        self.indent > Some(0)
    }

    fn end_line(&mut self) {
        if self.width > 0 {
            self.layout.add(self.first, self.width);
        }
        (self.line, self.width) = (self.line + 1, 0);
    }

    /// How many cell borders a gap has. Tabs are borders only where nothing else is.
    fn borders(&self, gap: &str) -> usize {
        match gap.matches([',', ';']).count() {
            0 if self.syntax == Syntax::Plain => gap.matches('\t').count(),
            count => count,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(5_000))]

        #[test]
        fn a_simple_line_is_read_as_any_other(
            cells in prop::collection::vec("-?[1-9][0-9]{2}|-?[0-9]{1,3}|-?[0-9]{17,20}|[-+x.0-9]{0,2}", 1..5),
            gap in "(, |,| |\t)",
            last_gap in prop::option::weighted(0.3, "[,; \t\n]{1,2}"),
        ) {
            let text = match (last_gap, cells.split_last()) {
                (Some(other), Some((last, rest))) => rest.join(&gap) + &other + last,
                _ => cells.join(&gap),
            };
            let [mut quick, mut full] = [(); 2].map(|()| (List::new(Syntax::Plain, 1), Array::default()));
            let state = |(list, nums): &(List, Array)| (list.width, list.first, list.indent, Vec::from_iter(nums.iter()));
            if let Some(len) = quick.0.read_simple(&text, &mut quick.1) {
                prop_assert_eq!(full.0.read_any(&text, &mut full.1).ok(), Some(len));
            }
            prop_assert_eq!(state(&quick), state(&full));
        }
    }
}
