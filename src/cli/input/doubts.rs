//! Commas and spaces that may stand inside a number, rather than between two.

use anyhow::{Result, bail};

use super::number::{Syntax, pattern};
use super::reading::{Mark, Reading, line_error};
use super::{counts, lexer::is_separator};
use crate::cli::game::Array;

const THOUSANDS: &str = "may be one number or several; --input-format plain reads several, and --input-format column one number a line";
const DECIMAL: &str = "may have a decimal comma; --decimal-mark comma reads it so, and --input-format plain as two numbers";

#[derive(Default)]
pub(super) struct Doubts {
    /// Brackets and --input-format say what a separator is.
    is_settled: bool,
    mark: Option<Mark>,
    is_under_name: bool,
    /// The first line of several numbers that could as well be one: its place, text and cause.
    joined: Option<(usize, String, &'static str)>,
    joined_lines: usize,
}

impl Doubts {
    pub(super) fn new(reading: &Reading, syntax: Syntax) -> Self {
        Self {
            is_settled: syntax == Syntax::Code || reading.options.input_format.is_some(),
            mark: reading.options.decimal_mark,
            is_under_name: syntax == Syntax::UnderName,
            ..Self::default()
        }
    }

    /// Why `text`, which is several numbers, could be one.
    fn cause(&self, text: &str) -> Option<&'static str> {
        let spaced = pattern!(r"^[-+−]?[1-9][0-9]{0,2}(\p{Zs}[0-9]{3}){1,6}([.,][0-9]*)?$");
        let commas = pattern!(r"^[-+−]?[1-9][0-9]{0,2}(,[0-9]{3}){1,6}(\.[0-9]*)?$");
        if spaced.is_match(text) || (self.mark != Some(Mark::Comma) && commas.is_match(text)) {
            return Some(THOUSANDS);
        }
        (self.mark.is_none() && pattern!(r"^[-+−]?[0-9]+,[0-9]+$").is_match(text))
            .then_some(DECIMAL)
    }

    /// Takes a line of several numbers. If it has two kinds of separator, one may be inside its numbers.
    pub(super) fn check_row(&mut self, number: usize, line: &str, is_uniform: bool) -> Result<()> {
        let line = line.trim_matches(is_separator);
        if !self.is_settled
            && let Some(cause) = self.cause(line)
        {
            (self.joined).get_or_insert_with(|| (number, line.to_owned(), cause));
            self.joined_lines += 1;
        }
        if is_uniform || self.is_settled {
            return Ok(());
        }
        // Quotes and parentheses say where a number ends.
        for text in line.split(['"', '\'', '“', '”', '(', ')']).step_by(2) {
            let words = text.split(|c: char| c.is_whitespace() || c == ';');
            let words = words
                .map(|it| it.trim_matches(','))
                .filter(|it| it.contains(','));
            let has_list = words.clone().any(|word| self.cause(word).is_none());
            let cells = text.split([',', ';', '\t']).map(str::trim);
            let cells = cells.clone().chain(cells.flat_map(|cell| cell.split(' ')));
            let parts = words.chain(cells.filter(|it| it.contains(char::is_whitespace)));
            // Nobody writes the second number of a list as `050`.
            let padded =
                pattern!(r"(?-u:\b)[1-9][0-9]{0,2}[,\p{Zs}]0[0-9]{2}(?-u:\b)").find_iter(text);
            for part in
                (parts.filter(|it| it.len() < line.len())).chain(padded.map(|it| it.as_str()))
            {
                if let Some(cause) = self.cause(part).filter(|&it| it == THOUSANDS || !has_list) {
                    bail!(line_error(number, part, cause));
                }
            }
        }
        Ok(())
    }

    /// Fails if the lines could be a column of single numbers, some with a separator inside.
    pub(super) fn check_column(&self, nums: &Array, widths: &[u32]) -> Result<()> {
        let Some((line, text, cause)) = &self.joined else {
            return Ok(());
        };
        let (lines, singles) = (widths.len(), widths.iter().filter(|&&it| it == 1).count());
        let all_could_be_one = singles + self.joined_lines == lines;
        let is_judged = counts::games(nums, widths).is_some();
        let is_list = match text.contains(' ') {
            // `1 500` is usually two numbers, so it takes single numbers around it.
            true => is_judged || singles == usize::from(widths[lines - 1] == 1),
            false if lines == 1 => !self.is_under_name,
            false if all_could_be_one => {
                is_judged && singles == 1 && (*cause == DECIMAL || widths[1] > 2)
            }
            false => is_judged,
        };
        if !is_list && (all_could_be_one || 2 * singles > lines) {
            bail!(line_error(*line, text, cause));
        }
        Ok(())
    }
}
