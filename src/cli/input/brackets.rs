//! Bracketed lists of numbers, amid any other text.

use std::{ops::Range, sync::LazyLock};

use anyhow::{Result, bail};
use regex::Regex;

use super::content::{Content, Game, Lines, fault, quote};
use super::list::{List, cells};
use super::number::{self, Syntax};

const CUT_OFF: &str = "should end in a closing bracket; is the list cut off?";
/// Stands where a list was. No text has it.
const HOLE: &str = "\0";

/// Prose is full of parentheses, so they count only where nothing else does.
#[derive(Clone, Copy)]
pub(super) enum Brackets {
    SquareOrCurly,
    Round,
}

impl Brackets {
    /// The lists of `text`, each from its opening bracket to its closing one, if it has that.
    pub(super) fn find(self, text: &str) -> Vec<Range<usize>> {
        static INNERMOST: LazyLock<[Regex; 2]> = LazyLock::new(|| {
            [
                r"[\[{][^\[\]{}]*[\]}]?",
                r"\((?:np\.[a-z0-9]+\([^()]*\)|[^()])*\)?",
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let (openings, pattern) = match self {
            Self::SquareOrCurly => ("[{", 0),
            Self::Round => ("(", 1),
        };
        if !openings.chars().any(|opening| text.contains(opening)) {
            return Vec::new();
        }
        let groups = INNERMOST[pattern]
            .find_iter(text)
            .map(|group| group.range());
        groups.filter(|group| is_list(text, group)).collect()
    }
}

/// What stands between a group's brackets, and whether it is closed.
fn inside(group: &str) -> (&str, bool) {
    let closing: &[char] = if group.starts_with('(') {
        &[')']
    } else {
        &[']', '}']
    };
    let inside = group[1..].strip_suffix(closing);
    (inside.unwrap_or(&group[1..]), inside.is_some())
}

/// Several cells are a list if they are mostly numbers. Fewer are one only where
/// a value stands, unlike the size in `int a[4]`. Within a list of lists, anything is.
fn is_list(text: &str, group: &Range<usize>) -> bool {
    let (before, after) = (&text[..group.start], &text[group.end..]);
    let (inside, is_closed) = inside(&text[group.clone()]);
    let meant: Vec<bool> = cells(inside)
        .take(64)
        .map(|(_, cell)| number::is_meant(cell))
        .collect();
    let numbers = meant.iter().filter(|&&meant| meant).count();
    let is_sibling = |before: &str| before.trim_end().ends_with([']', '}']);
    let is_nested = before.trim_end().ends_with('[')
        || before.trim_end().strip_suffix(',').is_some_and(is_sibling);
    let is_value = || {
        let lead = before.trim_end_matches([' ', '\t']).chars().next_back();
        let is_initializer = numbers == 1 && text[group.start..].starts_with('{');
        (is_initializer || lead.is_none_or(|lead| "\n=:,{(!`".contains(lead)))
            && !after.starts_with(char::is_alphabetic)
    };
    match meant[..] {
        // A list of tuples.
        _ if inside.trim_start().starts_with('(') => false,
        _ if is_nested && is_closed => true,
        [] => is_closed && is_value(),
        [only] => only && is_value(),
        [first, ..] => 2 * numbers + usize::from(first) > meant.len(),
    }
}

/// A game for each list, and a note for the lines around them.
pub(super) fn read(text: &str, lists: &[Range<usize>]) -> Result<Content> {
    let mut lines = Lines::of(text);
    let games = lists.iter().map(|list| {
        let (line, group) = (lines.at(list.start), text[list.clone()].trim_end());
        let (inside, is_closed) = inside(group);
        if !is_closed {
            let (last, text) = (line..).zip(group.lines()).last().unwrap_or_default();
            bail!(fault(last, text, CUT_OFF));
        }
        List::new(Syntax::Code, line).read(inside).map(Game::from)
    });
    let games: Vec<_> = games.collect();
    let notes = match games.last() {
        // What follows a broken list is no news.
        Some(Err(_)) => Vec::new(),
        _ => surroundings(text, lists)?,
    };
    Ok(Content {
        games,
        notes,
        counted: false,
    })
}

/// Whether a line outside `spans` is nothing but numbers.
pub(super) fn has_bare_line(text: &str, spans: &[Range<usize>]) -> bool {
    without(text, spans)
        .lines()
        .any(|line| !line.contains(HOLE) && is_bare(line))
}

/// Notes the lines outside `spans`. Fails where they show that numbers would be lost.
pub(super) fn surroundings(text: &str, spans: &[Range<usize>]) -> Result<Vec<String>> {
    let rest = without(text, spans);
    let mut skipped = Vec::new();
    for (line, (rest, text)) in (1..).zip(rest.lines().zip(text.lines())) {
        if matches!(rest.trim().trim_end_matches(','), "..." | "…") {
            bail!(fault(line, text.trim(), number::LEFT_OUT));
        } else if rest.contains(HOLE) {
            if rest != HOLE && is_bare(&rest.replace(['\0', '[', ']', '{', '}'], " ")) {
                bail!(fault(line, text, "has numbers outside the list's brackets"));
            }
        } else if rest.contains(char::is_alphanumeric) && !rest.starts_with("```") {
            skipped.push((line, text));
        }
    }
    if rest.trim_start().starts_with(['[', '{'])
        && rest.matches(['[', '{']).count() > rest.matches([']', '}']).count()
    {
        let (last, text) = (1..)
            .zip(text.trim_end().lines())
            .last()
            .unwrap_or_default();
        bail!(fault(last, text, CUT_OFF));
    }
    let more = match skipped.len() {
        0 | 1 => String::new(),
        count => format!(", and {} more", count - 1),
    };
    let note = |&(line, text): &(usize, &str)| {
        format!("line {line} is skipped, {}{more}", quote(text.trim()))
    };
    Ok(skipped.first().map(note).into_iter().collect())
}

fn is_bare(line: &str) -> bool {
    let mut cells = cells(line).peekable();
    cells.peek().is_some() && cells.all(|(_, cell)| number::parse(cell, Syntax::Code).is_ok())
}

/// `text` with a hole on each line of each span.
fn without(text: &str, spans: &[Range<usize>]) -> String {
    let (mut rest, mut end) = (String::new(), 0);
    for span in spans {
        rest += &text[end..span.start];
        rest += HOLE;
        text[span.clone()]
            .matches('\n')
            .for_each(|_| rest.extend(["\n", HOLE]));
        end = span.end;
    }
    rest + &text[end..]
}
