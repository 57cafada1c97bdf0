//! The text around the lists or requests of a file. It is skipped with a note, unless it may be part of a game.

use std::ops::Range;

use anyhow::{Context, Result};
use regex::regex;

use super::fields;
use super::lexer::{Kind, Lexer};
use super::number::{LEFT_OUT, has_number, is_number};
use super::reading::{Reading, last_line_error, line_error};
use crate::cli::game::{Games, parse_moves};

pub(super) const CUT_OFF: &str = "should end in a closing bracket; is the list cut off?";
/// Stands where a list was. No text has it.
const HOLE: &str = " \0 ";

/// A number right after a list, only numbers before it, or arithmetic on it.
fn is_joined(line: &str) -> bool {
    regex!(r"(?x)
        \x00 [\ ,;]* [-+]?[0-9]+(?:\.[0-9]+)? (?:[\s,;]|$) | ^ [\s,;]* (?: [-+]?[0-9]+(?:\.[0-9]+)? [\ ,;]+ )+ \x00
        | \x00 \ * (?:\+\+?|\*) \ * [\w\[(\x00] | [\w\]] \ * [+*] \ * \x00").is_match(line)
}

/// `text` with a hole on each line of each span.
fn without(text: &str, spans: &[Range<usize>]) -> String {
    let (mut rest, mut end) = (String::new(), 0);
    for span in spans {
        rest.extend([&text[end..span.start], HOLE]);
        (text[span.clone()].matches('\n')).for_each(|_| rest.extend(["\n", HOLE]));
        end = span.end;
    }
    rest + &text[end..]
}

/// How many numbers outside `spans` could be a game, and on which line they start: those of the lines that have
/// nothing else, or the longest row amid text. Below the first list, such a row may be its moves, so it counts one less.
pub(super) fn loose_numbers(text: &str, spans: &[Range<usize>]) -> (usize, usize) {
    let (mut bare, mut longest, mut is_below) = ((0, 0), (0, 0), false);
    for (index, line) in without(text, spans).lines().enumerate() {
        let tokens = Lexer::new(line).filter(|it| it.kind != Kind::Separator);
        let kinds = Vec::from_iter(tokens.map(|it| is_number(it.text)));
        let run = kinds.split(|&is_number| !is_number).map(<[_]>::len).max();
        match run.unwrap_or(0) {
            run if run == kinds.len() => {
                bare = (bare.0 + run, if bare.0 == 0 { index } else { bare.1 })
            }
            run @ 2.. => longest = longest.max((run - usize::from(is_below), index)),
            _ => {}
        }
        is_below |= line.contains(HOLE);
    }
    bare.max(longest)
}

/// Notes the text outside `spans`, which gave `games`. Fails where it shows that those are not whole.
pub(super) fn skip(
    text: &str,
    spans: &[Range<usize>],
    games: Games,
    reading: &mut Reading,
) -> Result<Games> {
    let (rest, mut fault) = (without(text, spans), None);
    let is_outer_list = rest.trim_start().starts_with('[') && rest.trim_end().ends_with(']');
    for (line, (rest, text)) in (1..).zip(rest.lines().zip(text.lines())) {
        let has_moves = |it: &str| parse_moves(it).is_ok_and(|moves| !moves.is_empty());
        let cause = if matches!(rest.trim().trim_end_matches(','), "..." | "…" | "\u{fffd}") {
            Some(LEFT_OUT)
        } else if is_outer_list && Lexer::new(rest).any(|it| it.kind == Kind::Number) {
            Some("has numbers outside the list's brackets, or a game that is missing")
        } else {
            is_joined(rest).then_some("has numbers outside the list's brackets")
        };
        fault = fault.or_else(|| Some(line_error(line, text, cause?)));
        // As in a dictionary that Python has printed.
        for field in regex!(r#"["'](\w+)["']\s*:([^,}]*)"#).captures_iter(rest) {
            let is_list = field[2].contains(HOLE) && !field[1].eq_ignore_ascii_case("played");
            let value = if is_list { "" } else { &field[2] };
            fields::check_ignored(&field[1], value).with_context(|| format!("line {line}"))?;
        }
        if !rest.contains(char::is_alphanumeric) {
            continue;
        } else if !rest.contains(HOLE) {
            reading.skip(line, "", text);
        } else if has_number(rest) || Lexer::new(rest).any(|it| has_moves(it.text)) {
            reading.skip(line, ", apart from its list", &rest.replace(HOLE, "…"));
        }
    }
    let is_open = rest.matches(['[', '{']).count() > rest.matches([']', '}']).count();
    if is_open && rest.trim_start().starts_with(['[', '{']) {
        fault.get_or_insert_with(|| last_line_error(1, text, CUT_OFF));
    }
    // What follows a broken list is no news.
    (fault.filter(|_| games.last().is_none_or(Result::is_ok))).map_or(Ok(games), Err)
}
