//! Bracketed lists of numbers, amid any other text.

use std::ops::Range;

use anyhow::Result;

use super::lexer::{Kind, Lexer};
use super::reading::{Reading, last_line_error, line_finder};
use super::surroundings::{self, CUT_OFF};
use super::{list, number::Numbers, number::Syntax};
use crate::cli::game::{Array, Games};

/// A group is judged by so many of its cells.
const SAMPLE: usize = 64;

/// What stands between a bracket and the next.
#[derive(Default)]
struct Group {
    span: Range<usize>,
    is_closed: bool,
    numbers: usize,
    words: usize,
    starts_with_number: bool,
}

/// The lists of `text`, each from its opening bracket to its closing one, if it has that.
/// Prose is full of parentheses, so they count only where no other brackets do.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if memchr::memchr3(b'[', b'{', b'(', text.as_bytes()).is_none() {
        return Vec::new();
    }
    let (mut tokens, mut open, mut lists) = (Lexer::new(text), None::<Group>, Vec::new());
    let mut end = |group: Option<Group>, at| {
        if let Some(mut group) = group {
            group.span.end = at;
            lists.extend(group.is_list(text).then_some(group));
        }
    };
    while let Some(token) = tokens.next() {
        match (token.kind, &mut open) {
            (Kind::Open, _) => {
                end(open.take(), token.at);
                open.insert(Group::default()).span.start = token.at;
            }
            (Kind::Close, Some(group)) if group.is_round(text) == (token.text == ")") => {
                group.is_closed = true;
                end(open.take(), token.at + 1);
            }
            (Kind::Word, Some(group)) if group.words == 0 && token.starts_comment() => {
                tokens.skip_to(|&byte| byte == b'\n');
            }
            (_, Some(group)) if group.numbers + group.words == SAMPLE => {
                tokens.skip_to(|it| !matches!(it, b'0'..=b'9' | b','..=b'.' | b' ' | b'\n'));
            }
            (Kind::Number, Some(group)) => {
                group.starts_with_number |= group.words == 0;
                group.numbers += 1;
            }
            (Kind::Word, Some(group)) => group.words += 1,
            _ => {}
        }
    }
    end(open, text.len());
    if !lists.iter().all(|list| list.is_round(text)) {
        lists.retain(|list| !list.is_round(text));
    }
    // Beside a game, `memo = {}` is code.
    if lists.iter().any(|list| list.numbers + list.words > 0) {
        lists.retain(|list| list.numbers + list.words > 0 || list.is_among_lists(text));
    }
    lists.into_iter().map(|list| list.span).collect()
}

impl Group {
    fn is_round(&self, text: &str) -> bool {
        text[self.span.start..].starts_with('(')
    }

    /// The characters on its line that are next to it, blanks aside.
    fn neighbours(&self, text: &str) -> [char; 2] {
        let is_seen = |c: &char| !matches!(c, ' ' | '\t');
        let before = text[..self.span.start].chars().rfind(is_seen);
        [before, text[self.span.end..].chars().find(is_seen)].map(|it| it.unwrap_or('\n'))
    }

    fn is_nested(&self, text: &str) -> bool {
        let before = text[..self.span.start].trim_end();
        let sibling = before.strip_suffix(',').unwrap_or_default().trim_end();
        before.ends_with('[') || sibling.ends_with([']', '}'])
    }

    /// Whether it stands within a list of lists, or has only lists beside it on its line.
    fn is_among_lists(&self, text: &str) -> bool {
        let [left, right] = self.neighbours(text);
        let follows_list = "]}".contains(left) && text[..self.span.start].ends_with(' ');
        self.is_nested(text) || ((left == '\n' || follows_list) && "\n[{".contains(right))
    }

    /// Several cells are a list if they are mostly numbers. Fewer are one only where a value stands,
    /// unlike those of `int a[4]` and `[0] * n`. Among other lists, less will do.
    fn is_list(&self, text: &str) -> bool {
        let [left, right] = self.neighbours(text);
        let is_initializer = self.numbers == 1 && text[self.span.start..].starts_with('{');
        let is_value =
            (is_initializer || "\n=:,{(!`".contains(left)) && "\n,;.)]}`#/".contains(right);
        let may_be_list = self.starts_with_number || self.words == 0;
        match self.numbers + self.words {
            _ if self.is_closed && self.is_nested(text) => true,
            _ if self.is_closed && may_be_list && self.is_among_lists(text) => true,
            0 => self.is_closed && is_value,
            1 => self.numbers == 1 && is_value,
            _ => self.numbers + usize::from(self.starts_with_number) > self.words,
        }
    }
}

/// The numbers of one list, which starts on `line`.
pub(super) fn read_list(list: &str, line: usize, reading: &mut Reading) -> Result<Array> {
    let (list, numbers) = (list.trim_end(), Numbers::new(reading, Syntax::Code));
    match list.as_bytes() {
        [b'(', .., b')'] | [b'[' | b'{', .., b']' | b'}'] => {
            Ok(list::read(&list[1..list.len() - 1], line, numbers)?.nums)
        }
        [b'(' | b'[' | b'{', ..] => Err(last_line_error(line, list, CUT_OFF)),
        _ => Err(last_line_error(line, list, "is not a list")),
    }
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    let (lists, mut line_at) = (find(text), line_finder(text));
    let game =
        |it: Range<usize>| Ok(read_list(&text[it.clone()], line_at(it.start), reading)?.into());
    let games = lists.iter().cloned().map(game).collect();
    surroundings::skip(text, &lists, games, reading)
}
