//! Where games come from, and which reader takes a text.

use std::io::{self, IsTerminal, Read};
use std::{fs::File, ops::Range, path::Path, path::PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::blocks::Blocks;
use super::brackets::{self, Brackets};
use super::content::{Array, Content, Game, LineError};
use super::list::{List, cells};
use super::plain::{self, Reading};
use super::stream::{self, Parts};
use super::{count::FirstNumber, json, number::Syntax, surroundings, table::Table, text};
use crate::cli::progress::Progress;
use crate::cli::report::{Usage, tell};

#[derive(clap::Args)]
pub(in crate::cli) struct Source {
    /// The array. Without it, --file or standard input is read
    #[arg(value_name = "NUMBER", allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["file", "column", "each_line", "drop_count", "keep_count"])]
    numbers: Vec<String>,
    /// Read games from this file; - is standard input. May be repeated
    #[arg(long, short, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// The column to read from a table, by name or by position from 1
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Each line of numbers is a game of its own
    #[arg(long, conflicts_with = "column")]
    each_line: bool,
    /// The first number is the count of the others: check it and drop it
    #[arg(long, conflicts_with = "keep_count")]
    drop_count: bool,
    /// Every number is part of the array, even if some look like counts
    #[arg(long)]
    keep_count: bool,
}

/// A game that may be too long to keep.
pub(in crate::cli) enum Long {
    Whole(Game),
    Stream(Box<Parts>),
}

impl Source {
    /// The games in order, each with its moves: those of a request's JSON, or else `played`.
    pub(in crate::cli) fn read(&self, played: Option<Vec<i32>>) -> Result<Vec<Result<Game>>> {
        let mut games = self.each_file(|name, blocks| self.read_whole(name, blocks))?;
        if let Some(played) = played {
            for game in games.iter_mut().flatten() {
                let twice = "the file has played moves of its own; leave out --played";
                ensure!(game.played.is_empty(), Usage(twice.into()));
                game.played.clone_from(&played);
            }
        }
        Ok(games)
    }

    /// The same, but a long plain list is left to be read as it is used.
    pub(in crate::cli) fn read_long(&self) -> Result<Vec<Result<Long>>> {
        self.each_file(|name, mut blocks| {
            let is_one_list = self.column.is_none() && !self.each_line;
            if is_one_list && stream::is_streamable(&mut blocks, self.first_number())? {
                let parts = Parts::new(name.to_owned(), blocks, self.first_number());
                return Ok(vec![Ok(Long::Stream(Box::new(parts)))]);
            }
            let games = self.read_whole(name, blocks)?.into_iter();
            Ok(games.map(|game| game.map(Long::Whole)).collect())
        })
    }

    /// A file that cannot be read at all counts as one bad game.
    fn each_file<G: From<Game>>(
        &self,
        read: impl Fn(&str, Blocks) -> Result<Vec<Result<G>>>,
    ) -> Result<Vec<Result<G>>> {
        if !self.numbers.is_empty() {
            let games = arguments(&self.numbers.join(" ")).map_err(|error| {
                Usage(error.downcast_ref().map_or_else(
                    || error.to_string(),
                    |line_error: &LineError| line_error.what.clone(),
                ))
            })?;
            return Ok(games.into_iter().map(|game| Ok(game.into())).collect());
        }
        let piped = [PathBuf::from("-")];
        let advice = "give the numbers as arguments, with --file, or through a pipe";
        ensure!(
            !self.file.is_empty() || !io::stdin().is_terminal(),
            Usage(advice.into())
        );
        let dashes = self.file.iter().filter(|path| **path == piped[0]).count();
        ensure!(
            dashes < 2,
            Usage("standard input can be read only once".into())
        );
        let mut games = Vec::new();
        for path in if self.file.is_empty() {
            &piped
        } else {
            &self.file[..]
        } {
            let read = open(path).and_then(|(name, source)| {
                Blocks::new(source)
                    .and_then(|blocks| read(&name, blocks))
                    .context(name)
            });
            games.extend(read.unwrap_or_else(|error| vec![Err(error)]));
        }
        Ok(games)
    }

    fn read_whole(&self, name: &str, blocks: Blocks) -> Result<Vec<Result<Game>>> {
        let progress = Progress::spinner("reading");
        let Content {
            games,
            counted,
            mut notes,
        } = self.parse(&text::decode(&blocks.read_all()?)?)?;
        ensure!(!games.is_empty(), "it holds no game");
        let first_number = if counted {
            FirstNumber::Value
        } else {
            self.first_number()
        };
        let settled = games.into_iter().map(|game| first_number.settle(game?));
        let settled = settled.map(|game| game.with_context(|| name.to_owned()));
        let (games, doubts): (Vec<_>, Vec<_>) = settled
            .map(|game| {
                game.map_or_else(
                    |error| (Err(error), None),
                    |(game, doubt)| (Ok(game), doubt),
                )
            })
            .unzip();
        // Among several games, one may start like a count by chance.
        if doubts.iter().all(Option::is_some) {
            notes.extend(doubts.into_iter().flatten().take(1));
        }
        drop(progress);
        for note in notes {
            tell(
                "note",
                &if self.file.len() > 1 {
                    format!("{name}: {note}")
                } else {
                    note
                },
            );
        }
        Ok(games)
    }

    fn parse(&self, text: &str) -> Result<Content> {
        ensure!(
            !text.trim().is_empty(),
            "it is empty; write [] for a game without numbers"
        );
        let text = &*text::unfenced(text);
        if let Some(column) = &self.column {
            let table = Table::find(text, Some(column));
            return (table.with_context(|| {
                format!("there is no table with a header line to take {column:?} from")
            })?)
            .read(Some(column));
        }
        if json::has_request(text) {
            return json::read(text);
        }
        let reading = if self.each_line {
            Reading::EachLine
        } else {
            self.first_number().reading()
        };
        let mut lists = Brackets::SquareOrCurly.find(text);
        // Within quotes, they may be only part of a cell.
        let is_quoted = |list: &Range<usize>| {
            let line = text[..list.start].rsplit('\n').next().unwrap_or_default();
            line.matches('"').count() % 2 == 1
        };
        if lists.first().is_none_or(is_quoted)
            && let Some(table) = Table::find(text, None).filter(|_| !self.each_line)
        {
            return table.read(None);
        }
        if lists.is_empty() {
            lists = Brackets::Round.find(text);
        }
        if lists.is_empty() {
            return plain::read(text, reading);
        }
        // One loose number is a count or an answer. More may be the game, and the brackets only part of a title.
        let loose = surroundings::loose_numbers(text, &lists);
        let listed = || {
            lists
                .iter()
                .flat_map(|list| cells(&text[list.clone()]))
                .take(loose + 1)
                .count()
        };
        match (loose > 1).then(|| plain::read(text, reading)) {
            Some(Ok(content)) => Ok(content),
            Some(Err(error)) if loose >= listed() => {
                Err(error.context("it has as many numbers outside brackets as within them"))
            }
            _ => brackets::read(text, &lists),
        }
    }

    fn first_number(&self) -> FirstNumber {
        match (self.drop_count, self.keep_count) {
            (true, _) => FirstNumber::Count,
            (_, true) => FirstNumber::Value,
            _ => FirstNumber::Unknown,
        }
    }
}

impl From<Game> for Long {
    fn from(game: Game) -> Self {
        Self::Whole(game)
    }
}

fn open(path: &Path) -> Result<(String, Box<dyn Read>)> {
    if path.as_os_str() == "-" {
        return Ok(("standard input".to_owned(), Box::new(io::stdin())));
    }
    let file =
        File::open(path).map_err(|error| anyhow!("cannot read {}: {error}", path.display()))?;
    Ok((path.display().to_string(), Box::new(file)))
}

fn arguments(text: &str) -> Result<Vec<Game>> {
    if cells(text).next().is_none() {
        bail!("the arguments hold no number");
    }
    let mut lists = [Brackets::SquareOrCurly, Brackets::Round]
        .into_iter()
        .map(|kind| kind.find(text));
    if let Some(lists) = lists.find(|lists| !lists.is_empty()) {
        let content = brackets::read(text, &lists)?;
        content.notes.iter().for_each(|note| tell("note", note));
        return content.games.into_iter().collect();
    }
    let nums: Array = List::new(Syntax::Plain, 1).read(plain::unlabelled(text).unwrap_or(text))?;
    Ok(vec![nums.into()])
}
