//! Reads a game as people save or type it. What could be read in two ways is
//! an error, and what is skipped gets a note.

mod ambiguity;
mod json;
mod list;
mod number;
mod table;
mod text;

use std::io::{self, IsTerminal, Read};
use std::{fs, path::PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::progress::Progress;
use super::report::{Usage, tell};
use crate::api::proto;

#[derive(clap::Args)]
pub(super) struct Source {
    /// The array. Without it, --file or standard input is read
    #[arg(value_name = "NUMBER", allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["file", "column", "drop_count", "keep_count"])]
    numbers: Vec<String>,
    /// Read the array from this file; - is standard input
    #[arg(long, short, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The column to read from a table, by name or by position from 1
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The first number is the count of the others: check it and drop it
    #[arg(long, conflicts_with = "keep_count")]
    drop_count: bool,
    /// The first number is part of the array, even if it looks like a count
    #[arg(long)]
    keep_count: bool,
}

/// What a file held.
#[derive(Default)]
struct Content {
    game: proto::Game,
    /// Whether the first number stands alone above longer lines, as in contests.
    lone_first: bool,
    notes: Vec<String>,
}

impl Source {
    /// The array and the moves, which come from `--played` or from a request's JSON.
    pub(super) fn read(&self, played: Option<Vec<i32>>) -> Result<proto::Game> {
        let mut game = if self.numbers.is_empty() {
            self.read_file()?
        } else {
            let nums = list::read_arguments(&self.numbers.join(" "));
            let nums = nums.map_err(|error| Usage(error.to_string()))?;
            proto::Game {
                nums,
                played: Vec::new(),
            }
        };
        if let Some(played) = played {
            let twice = "the file has played moves of its own; leave out --played";
            ensure!(game.played.is_empty(), Usage(twice.into()));
            game.played = played;
        }
        ensure!(
            i32::try_from(game.nums.len()).is_ok(),
            "a game has at most {} numbers",
            i32::MAX
        );
        Ok(game)
    }

    fn read_file(&self) -> Result<proto::Game> {
        let (name, bytes) = match &self.file {
            Some(path) if path.as_os_str() != "-" => (path.display().to_string(), fs::read(path)),
            None if io::stdin().is_terminal() => {
                bail!(Usage(
                    "give the numbers as arguments, with --file, or through a pipe".into()
                ))
            }
            _ => {
                let mut bytes = Vec::new();
                let read = io::stdin().read_to_end(&mut bytes);
                ("standard input".to_owned(), read.map(|_| bytes))
            }
        };
        let bytes = bytes.with_context(|| format!("cannot read {name}"))?;
        let content = self.parse(&bytes).context(name)?;
        content.notes.iter().for_each(|note| tell("note", note));
        Ok(content.game)
    }

    fn parse(&self, bytes: &[u8]) -> Result<Content> {
        let _progress = Progress::spinner("reading");
        let text = text::decode(bytes)?;
        ensure!(
            !text.trim().is_empty(),
            "it is empty; write [] for a game without numbers"
        );
        let column = self.column.as_deref();
        let mut content = match (table::Table::find(&text, column), column) {
            _ if column.is_none() && json::is_request(&text) => json::read(&text)?,
            (Some(table), _) => table.read(column)?,
            (None, Some(column)) => {
                bail!("there is no table with a header line to take {column:?} from")
            }
            (None, None) => list::read(&text)?,
        };
        self.settle_count(&mut content)?;
        Ok(content)
    }

    fn settle_count(&self, content: &mut Content) -> Result<()> {
        let nums = &mut content.game.nums;
        let Some((&first, rest)) = nums.split_first().filter(|_| !self.keep_count) else {
            return Ok(());
        };
        let (rest, lone) = (rest.len(), content.lone_first);
        let counts = usize::try_from(first) == Ok(rest);
        if self.drop_count {
            ensure!(counts, "the first number is {first}, but {rest} follow it");
            nums.remove(0);
        } else if counts && lone {
            nums.remove(0);
            content.notes.push(format!(
                "the first line, {first}, is taken as a count and dropped; --keep-count keeps it"
            ));
        } else if counts && rest > 0 {
            content.notes.push(format!(
                "the first number, {first}, is kept; if it is a count, --drop-count drops it"
            ));
        } else if lone {
            content.notes.push(format!(
                "the first line, {first}, is kept: it is no count of the {rest} numbers after it"
            ));
        }
        Ok(())
    }
}

/// An error that names the line, the text and the cause.
fn fault(line: usize, text: &str, cause: &str) -> anyhow::Error {
    anyhow!("line {line}: {} {cause}", quote(text))
}

fn skipped(line: usize, text: &str) -> String {
    format!(
        "line {line} is skipped as a heading: {}",
        quote(text.trim())
    )
}

/// The start of `text`, fit for a message.
fn quote(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(40)];
    format!(
        "{start:?}{}",
        if start.len() < text.len() { "..." } else { "" }
    )
}
