//! Numbers with separators between them, read a piece of text at a time.

use anyhow::{Result, bail};

use super::content::{Array, as_count, fault};
use super::layout::Layout;
use super::number::{self, Syntax};

pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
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
    pub(super) fn feed(&mut self, piece: &str) -> Result<Array> {
        let mut nums = Array::default();
        for whole in piece.split_inclusive('\n') {
            let (text, earlier) = (whole.trim_end_matches('\n'), self.width);
            for (gap, cell) in cells(text) {
                let borders = self.borders(gap);
                let is_in_place = match self.width {
                    0 => borders == *self.indent.get_or_insert(borders),
                    _ => borders <= 1,
                };
                if !is_in_place || cell.trim().is_empty() {
                    bail!(fault(self.line, text, number::EMPTY));
                }
                let number = number::parse(cell, self.syntax)
                    .map_err(|cause| fault(self.line, cell, cause))?;
                if self.width == 0 {
                    self.first = as_count(number);
                }
                self.width += 1;
                nums.push(number);
            }
            if self.syntax == Syntax::Plain && self.width > 1 {
                Layout::check_within(self.line, text)?;
                if earlier == 0 {
                    self.layout.check_as_one(self.line, text);
                }
            }
            if text.len() < whole.len() {
                self.end_line();
            }
        }
        Ok(nums)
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
