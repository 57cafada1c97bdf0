//! Bracketed lists of numbers, amid any other text.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use anyhow::{Result, bail};
use regex::Regex;

use super::content::{Content, Game, Lines, line_error};
use super::list::{List, sample};
use super::number::Syntax;
use super::surroundings::{self, CUT_OFF};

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
        let mut lists: Vec<_> = groups.filter(|group| is_list(text, group)).collect();
        // Beside a game, `memo = {}` is code.
        let is_empty = |list: &Range<usize>| inside(&text[list.clone()]).0.trim().is_empty();
        if !lists.iter().all(is_empty) {
            lists.retain(|list| !is_empty(list) || is_among_lists(text, list));
        }
        lists
    }
}

/// What stands between a group's brackets, without comments, and whether it is closed.
fn inside(group: &str) -> (Cow<'_, str>, bool) {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?://|# )[^\n]*\n").expect("the pattern is valid"));
    let closing: &[char] = if group.starts_with('(') {
        &[')']
    } else {
        &[']', '}']
    };
    let inside = group[1..].strip_suffix(closing);
    let (inside, is_closed) = (inside.unwrap_or(&group[1..]), inside.is_some());
    match inside.contains('/') || inside.contains('#') {
        true => (COMMENT.replace_all(inside, "\n"), is_closed),
        false => (inside.into(), is_closed),
    }
}

/// The characters on a group's line that are next to it, blanks aside.
fn neighbours(text: &str, group: &Range<usize>) -> [char; 2] {
    let before = text[..group.start]
        .trim_end_matches([' ', '\t'])
        .chars()
        .next_back();
    let after = text[group.end..]
        .trim_start_matches([' ', '\t'])
        .chars()
        .next();
    [before, after].map(|neighbour| neighbour.unwrap_or('\n'))
}

fn is_nested(before: &str) -> bool {
    let before = before.trim_end();
    let follows_sibling = before
        .strip_suffix(',')
        .is_some_and(|rest| rest.trim_end().ends_with([']', '}']));
    before.ends_with('[') || follows_sibling
}

/// Whether a group stands within a list of lists, or has only lists beside it on its line.
fn is_among_lists(text: &str, group: &Range<usize>) -> bool {
    let (before, [left, right]) = (&text[..group.start], neighbours(text, group));
    let follows_list = "]}".contains(left) && before.ends_with(' ');
    is_nested(before) || ((left == '\n' || follows_list) && "\n[{".contains(right))
}

/// Several cells are a list if they are mostly numbers. Fewer are one only where a value stands,
/// unlike those of `int a[4]` and `[0] * n`. Among other lists, less will do.
fn is_list(text: &str, group: &Range<usize>) -> bool {
    let (inside, is_closed) = inside(&text[group.clone()]);
    let meant = sample(&inside);
    let numbers = meant.iter().filter(|&&meant| meant).count();
    let [left, right] = neighbours(text, group);
    let is_initializer = numbers == 1 && text[group.start..].starts_with('{');
    let is_value = (is_initializer || "\n=:,{(!`".contains(left)) && "\n,;.)]}`#/".contains(right);
    match meant[..] {
        // A list of tuples.
        _ if inside.trim_start().starts_with('(') => false,
        _ if is_closed && is_nested(&text[..group.start]) => true,
        [] | [true, ..] if is_closed && is_among_lists(text, group) => true,
        [] => is_closed && is_value,
        [only] => only && is_value,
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
            bail!(line_error(last, text, CUT_OFF));
        }
        List::new(Syntax::Code, line).read(&inside).map(Game::from)
    });
    let games: Vec<_> = games.collect();
    let notes = match games.last() {
        // What follows a broken list is no news.
        Some(Err(_)) => Vec::new(),
        _ => surroundings::notes(text, lists)?,
    };
    Ok(Content {
        games,
        notes,
        counted: false,
    })
}
