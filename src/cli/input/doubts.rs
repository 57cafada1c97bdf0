//! Commas and spaces that may stand inside a number, rather than between two.

use anyhow::{Result, bail};
use regex::regex;

use super::counts;
use super::lexer::{is_separator, lines};
use super::number::{Numbers, Syntax};
use super::reading::{Mark, line_error};

const THOUSANDS: &str = "may be one number or several; --input-format plain reads several, and --input-format column one number a line";
const DECIMAL: &str = "may have a decimal comma; --decimal-mark comma reads it so, and --input-format plain as two numbers";

/// Why `text`, which is several numbers, could be one.
fn cause(text: &str, mark: Option<Mark>) -> Option<&'static str> {
    let spaced = regex!(r"^[-+−]?[1-9][0-9]{0,2}(\p{Zs}[0-9]{3}){1,6}([.,][0-9]*)?$");
    let commas = regex!(r"^[-+−]?[1-9][0-9]{0,2}(,[0-9]{3}){1,6}(\.[0-9]*)?$");
    if spaced.is_match(text) || (mark != Some(Mark::Comma) && commas.is_match(text)) {
        return Some(THOUSANDS);
    }
    (mark.is_none() && regex!(r"^[-+−]?[0-9]+,[0-9]+$").is_match(text)).then_some(DECIMAL)
}

/// Takes a line of several numbers. If it has two kinds of separator, one may be inside its numbers.
pub(super) fn check_row(number: usize, line: &str, mark: Option<Mark>) -> Result<()> {
    let line = line.trim_matches(is_separator);
    // Quotes and parentheses say where a number ends.
    for text in line.split(['"', '\'', '“', '”', '(', ')']).step_by(2) {
        let words = text.split(|c: char| c.is_whitespace() || c == ';');
        let words = (words.map(|it| it.trim_matches(','))).filter(|it| it.contains(','));
        let has_list = words.clone().any(|word| cause(word, mark).is_none());
        let cells = text.split([',', ';', '\t']).map(str::trim);
        let cells = cells.clone().chain(cells.flat_map(|cell| cell.split(' ')));
        let parts = words.chain(cells.filter(|it| it.contains(char::is_whitespace)));
        // Nobody writes the second number of a list as `050`.
        let padded = regex!(r"(?-u:\b)[1-9][0-9]{0,2}[,\p{Zs}]0[0-9]{2}(?-u:\b)");
        let padded = padded.find_iter(text).map(|it| it.as_str());
        for part in parts.filter(|it| it.len() < line.len()).chain(padded) {
            if let Some(cause) = cause(part, mark).filter(|&it| it == THOUSANDS || !has_list) {
                bail!(line_error(number, part, cause));
            }
        }
    }
    Ok(())
}

/// A longer row has more parts than any number.
pub(super) fn has_short_row(widths: &[u32]) -> bool {
    widths.iter().any(|width| (2..=8).contains(width))
}

/// Fails if the lines could be a column of single numbers, some with a separator inside.
pub(super) fn check_column(text: &str, line: usize, read: &Numbers, widths: &[u32]) -> Result<()> {
    let mark = read.reading.options.decimal_mark;
    let rows = lines(text, line).zip(widths).filter(|it| *it.1 > 1);
    let rows = rows.map(|((line, text), _)| (line, text.trim_matches(is_separator)));
    let mut joined = rows.filter_map(|(line, text)| Some((line, text, cause(text, mark)?)));
    let Some((line, text, cause)) = joined.next() else {
        return Ok(());
    };
    let (lines, singles) = (widths.len(), widths.iter().filter(|&&it| it == 1).count());
    let all_could_be_one = singles + 1 + joined.count() == lines;
    let is_judged = counts::games(&read.array, widths).is_some();
    let is_list = match text.contains(' ') {
        // `1 500` is usually two numbers, so it takes single numbers around it.
        true => is_judged || singles == usize::from(widths[lines - 1] == 1),
        false if lines == 1 => read.syntax != Syntax::UnderName,
        false if all_could_be_one => {
            is_judged && singles == 1 && (cause == DECIMAL || widths[1] > 2)
        }
        false => is_judged,
    };
    if !is_list && (all_could_be_one || 2 * singles > lines) {
        bail!(line_error(line, text, cause));
    }
    Ok(())
}
