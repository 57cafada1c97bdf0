//! A list without brackets, perhaps under headings: one game, a contest file, or a game to a line.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::content::{Content, Game, line_error, skipped};
use super::list::{List, cells, is_separator, sample};
use super::number::{self, Syntax};

/// What the user has said of a plain list.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    AsItLooks,
    OneList,
    EachLine,
}

/// Splits off a label such as `scores:`.
pub(super) fn unlabelled(text: &str) -> Option<&str> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*[\p{L}_][^=:,;\n]*[=:][^\S\n]*").expect("the pattern is valid")
    });
    LABEL.find(text).map(|label| &text[label.end()..])
}

/// Whether a line is mostly words. A lone `Label: 7` counts, if more lines follow.
///
/// Right under a column's name, `about 12` is a spoilt number rather than a second title.
fn is_heading(line: &str, is_last: bool, under_name: bool) -> bool {
    let rest = unlabelled(line);
    let meant = sample(rest.unwrap_or(line));
    let numbers = meant.iter().filter(|&&meant| meant).count();
    let words = meant.len() - numbers;
    match rest {
        None if meant.is_empty() => true,
        Some(_) => (numbers <= 1 && !is_last) || numbers <= words,
        None if under_name || meant.first() == Some(&true) => numbers < words,
        None => numbers <= words,
    }
}

/// The text below the headings.
pub(super) struct Body<'a> {
    pub(super) text: &'a str,
    line: usize,
    /// Whether it stands right under the name of a column.
    under_name: bool,
}

impl<'a> Body<'a> {
    pub(super) fn find(
        mut text: &'a str,
        reading: Reading,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (mut line, mut above) = (1, "");
        let blank_end = text.len() - text.trim_end().len();
        loop {
            let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
            let (is_last, under_name) =
                (rest.len() <= blank_end, cells(above).take(2).count() == 1);
            let opening = cells(unlabelled(first).unwrap_or(first)).next();
            let is_game = reading == Reading::EachLine
                && opening.is_some_and(|(_, cell)| number::is_meant(cell));
            if is_game || !is_heading(first, is_last, under_name) {
                let label = unlabelled(text);
                return Ok(Self {
                    text: label.unwrap_or(text),
                    line,
                    under_name: under_name && label.or(unlabelled(above)).is_none(),
                });
            }
            if is_last {
                return Err(line_error(
                    line,
                    first,
                    "is not a list of numbers, and none follows",
                ));
            }
            if !first.chars().all(is_separator) {
                notes.push(skipped(line, first));
            }
            (text, line, above) = (rest, line + 1, first);
        }
    }

    pub(super) fn list(&self) -> List {
        let mut list = List::new(Syntax::Plain, self.line);
        list.layout.under_name = self.under_name;
        list
    }
}

pub(super) fn read(text: &str, reading: Reading) -> Result<Content> {
    let mut content = Content::default();
    let body = Body::find(text, reading, &mut content.notes)?;
    if reading == Reading::EachLine {
        let lines = (body.line..).zip(body.text.lines());
        let filled = lines.filter(|(_, text)| !text.chars().all(is_separator));
        let games = filled.map(|(line, text)| {
            List::new(Syntax::Plain, line).read(unlabelled(text).unwrap_or(text))
        });
        content.games = games.map(|nums| nums.map(Game::from)).collect();
        return Ok(content);
    }
    let mut list = body.list();
    let nums = list.feed(body.text)?;
    list.finish()?;
    match list
        .layout
        .contest
        .form()
        .filter(|_| reading == Reading::AsItLooks)
    {
        Some(form) => {
            let (games, note) = form.split(&nums);
            content.games = games.into_iter().map(|nums| Ok(nums.into())).collect();
            content.counted = true;
            content.notes.push(note);
        }
        None => {
            content.games.push(Ok(nums.into()));
            content.notes.extend(notes(&list, reading));
        }
    }
    Ok(content)
}

/// What else a list that is read as one game might have meant.
pub(super) fn notes(list: &List, reading: Reading) -> impl Iterator<Item = String> {
    let layout = &list.layout;
    let is_open = reading == Reading::AsItLooks;
    let notes = [
        (
            list.has_margin(),
            "the empty cells before the numbers are skipped",
        ),
        (
            is_open && layout.has_lone_first(),
            "the first line is kept: it is no count of what follows",
        ),
        (
            is_open && layout.rows() > 1,
            "the lines are read one after another, as one game; --each-line makes each line a game, and with a header line --column picks a column",
        ),
    ];
    notes
        .into_iter()
        .filter(|&(applies, _)| applies)
        .map(|(_, note)| note.to_owned())
}
