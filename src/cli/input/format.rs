//! Decides a text's format, and hands it to that format's reader.

use anyhow::{Result, ensure};

use super::lexer::{Kind, Lexer, is_separator, sample};
use super::reading::{Format, Options, Reading, quote};
use super::{brackets, counts, json, number::is_number, plain, rows, surroundings, table};
use crate::cli::game::Games;

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    let advice = "write [] for a game without numbers";
    ensure!(!text.trim().is_empty(), "it is empty; {advice}");
    let games = match decide(text, &reading.options)? {
        // There, the counts also tell where games end.
        Format::Plain => return plain::read(text, reading),
        Format::Column | Format::Table => table::read(text, reading)?,
        Format::Brackets => brackets::read(text, reading)?,
        Format::Json => json::read(text, reading)?,
    };
    ensure!(!games.is_empty(), "it holds no game");
    Ok(counts::settle(games, reading))
}

pub(super) fn decide(text: &str, options: &Options) -> Result<Format> {
    let table = options.is_for_table().then_some(Format::Table);
    let json = || json::has_request(text).then_some(Format::Json);
    if let Some(format) = options.input_format.or(table).or_else(json) {
        return Ok(format);
    }
    let lists = brackets::find(text);
    // Parentheses, and brackets within quotes, may be only part of a cell.
    let may_be_cells = lists.first().is_none_or(|list| {
        let before = text[..list.start].rsplit('\n').next().unwrap_or_default();
        text[list.start..].starts_with('(') || before.matches('"').count() % 2 == 1
    });
    let top = text.trim_start_matches('\n');
    let may_have_header =
        !options.each_line && (sample(top).1 > 0 || top.starts_with(is_separator));
    let has_lists = || !lists.is_empty() && rows::of_lists(text).is_some();
    let has_numbers = || may_be_cells && rows::of_numbers(text, options).is_some();
    if may_have_header && top.trim_end().contains('\n') && (has_lists() || has_numbers()) {
        return Ok(Format::Table);
    }
    let Some(last) = lists.last() else {
        return Ok(Format::Plain);
    };

    // One loose number is a count or an answer. More may be the game, and the brackets only part of a title.
    let (loose, index) = surroundings::loose_numbers(text, &lists);
    let mut lists = lists.iter().map(|list| &text[list.clone()]);
    let tokens = lists.clone().flat_map(Lexer::new);
    let numbers = tokens.filter(|it| it.kind == Kind::Number);
    let listed = numbers.take(loose + 1).count();
    let is_in_title = loose > 1 && last.start < plain::split_headings(text, options).0.len();
    if (is_in_title && loose > listed) || (loose > 0 && lists.all(is_number)) {
        return Ok(Format::Plain);
    }
    ensure!(
        !is_in_title && loose < listed.max(2),
        "the game may be the list {}, or the numbers outside brackets in {}; --input-format brackets or plain tells which",
        quote(&text[last.clone()]),
        quote(text.lines().nth(index).unwrap_or_default()),
    );
    Ok(Format::Brackets)
}
