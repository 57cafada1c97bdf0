//! Numbers without brackets, perhaps under headings: one game, a judge's file, or a game to a line.

use anyhow::{Result, bail, ensure};
use regex::regex;

use super::counts;
use super::lexer::{is_blank, lines, sample};
use super::list::{self, List};
use super::number::{Numbers, Syntax, has_number};
use super::reading::{Options, Reading, last_line_error, line_error};
use crate::cli::game::Games;

/// Splits off a label such as `scores:`, which may be empty.
fn split_label(text: &str) -> (&str, &str) {
    let label = regex!(r"^\s*[\p{L}_\u{fffd}][^=:,;\n]*[=:][^\S\n]*").find(text);
    text.split_at(label.map_or(0, |label| label.end()))
}

/// Whether `text` is such as `a = 5`.
fn is_labelled_number(text: &str) -> bool {
    let (label, rest) = split_label(text);
    !label.is_empty() && matches!(sample(rest), (1, _, true))
}

/// Reads a list that may have a label.
pub(super) fn labelled(text: &str, line: usize, reading: &mut Reading) -> Result<List> {
    let (label, rest) = split_label(text);
    has_number(label).then(|| reading.skip(line, ", up to its numbers", label));
    list::read(rest, line, Numbers::new(reading, Syntax::Plain))
}

/// Splits off the lines at the top that are mostly words. A lone `Label: 7` counts, if more lines follow.
pub(super) fn split_headings<'a>(text: &'a str, options: &Options) -> (&'a str, &'a str) {
    let (mut len, mut is_under_name, end) = (0, false, text.trim_end().len());
    loop {
        // The start of a long line tells enough.
        let near = &text[len..text.floor_char_boundary(len + (1 << 20))];
        let (label, rest) = split_label(near.split('\n').next().unwrap_or(near));
        let (numbers, words, starts_with_number) = sample(rest);
        let next = || text[len..].find('\n').map_or(text.len(), |at| len + at + 1);
        let is_heading = match label {
            _ if len == text.len() || (options.each_line && starts_with_number) => false,
            // Right under a column's name, `about 12` is a spoilt number rather than a second title.
            "" if numbers > 0 && (starts_with_number || is_under_name) => numbers < words,
            _ => numbers <= words || (!label.is_empty() && numbers == 1 && next() < end),
        };
        if !is_heading {
            return text.split_at(len);
        }
        (len, is_under_name) = (next(), label.is_empty() && numbers + words == 1);
    }
}

/// Notes the headings. Tells the last of them, and the text below with its first line.
fn skip_headings<'a>(text: &'a str, reading: &mut Reading) -> Result<(&'a str, &'a str, usize)> {
    let (headings, body) = split_headings(text, &reading.options);
    let cause = "is not a list of numbers, and none follows";
    ensure!(!body.is_empty(), last_line_error(1, headings, cause));
    for (line, text) in lines(headings, 1) {
        let cause = "has the form of the line with the numbers, so it is no heading; --each-line makes each line a game";
        let is_alike = is_labelled_number(text) && is_labelled_number(body);
        ensure!(!is_alike, line_error(line, text, cause));
        reading.skip_heading(line, text);
    }
    let last = headings.lines().next_back().unwrap_or_default();
    Ok((last, body, 1 + headings.lines().count()))
}

/// Reads all that is below the headings as one list.
pub(super) fn headed(text: &str, reading: &mut Reading) -> Result<List> {
    let (above, body, line) = skip_headings(text, reading)?;
    let has_label = [above, body].iter().any(|it| !split_label(it).0.is_empty());
    let mut list = match sample(above) {
        (0, 1, _) if !has_label => list::read(body, line, Numbers::new(reading, Syntax::UnderName)),
        _ => labelled(body, line, reading),
    }?;
    if line > 1 && is_blank(above) {
        list.first_blank = Some(line - 1);
    }
    Ok(list)
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    if reading.options.each_line {
        let (_, body, first) = skip_headings(text, reading)?;
        let game = |(line, text)| Ok(labelled(text, line, reading)?.nums.into());
        let games = lines(body, first).map(game).collect();
        return Ok(counts::settle(games, reading));
    }
    let (list, advice) = (headed(text, reading)?, "--keep-count reads it as one list");
    if !reading.options.keep_count
        && let Some((games, frame)) = counts::games(&list.nums, &list.widths)
    {
        let what = match games.len() {
            1 => "1 game after its count, which is dropped".to_owned(),
            many => format!("{many} games, each after its count"),
        };
        reading.note(&format!("it is read as {what}{frame}; {advice}"));
        let game = |range| Ok(list.nums.slice(range).into());
        return Ok(games.into_iter().map(game).collect());
    }
    if !reading.options.settles_counts() {
        if let Some(cause) = counts::damage(&list.nums, &list.widths) {
            bail!("it looks like games after their counts, but {cause}; {advice}");
        }
        if let [1, (2..), ..] = list.widths[..] {
            reading.note("the first line is kept: it is no count of what follows");
        }
    }
    let rest = list.nums.len().saturating_sub(1);
    counts::check_top(counts::alone_on_top(text), rest, &reading.options)?;
    note_shape(&list, list.rows(), reading);
    Ok(counts::settle(vec![Ok(list.nums.into())], reading))
}

/// For a list that is read as one game, or a part of one. That has so many `rows` so far.
pub(super) fn note_shape(list: &List, rows: usize, reading: &mut Reading) {
    let is_under_heading = rows == 0 && reading.skipped_lines > 0;
    if let Some(line) = list.first_blank.filter(|_| is_under_heading) {
        reading.skip(line, " as an empty cell", "");
    }
    if rows > 1 && !reading.options.keep_count {
        reading.note("the lines are read one after another, as one game; --each-line makes each line a game, and --column picks a column");
    }
}
