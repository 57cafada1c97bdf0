//! Where games come from: the arguments, files or standard input.

use std::io::{self, IsTerminal};
use std::{fs::File, path::PathBuf};

use anyhow::{Context, Result, ensure};

use super::reading::{Format, Options, Reading};
use super::text::{self, Blocks};
use super::{format, lexer::is_blank, plain, stream};
use crate::cli::game::{Game, Games, Long};
use crate::cli::{progress::Progress, report::Usage};

#[derive(clap::Args)]
pub(in crate::cli) struct Source {
    /// The array. Without it, --file or standard input is read
    #[arg(value_name = "NUMBER", allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["file", "column", "header", "no_header", "each_line", "drop_count", "keep_count", "keep_total"])]
    numbers: Vec<String>,
    /// Read games from this file; - is standard input. May be repeated
    #[arg(long, short, value_name = "FILE")]
    file: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

type Found<G> = Result<Vec<Result<G>>>;

fn require(holds: bool, advice: &str) -> Result<(), Usage> {
    holds.then_some(()).ok_or_else(|| Usage(advice.to_owned()))
}

impl Source {
    /// The games in order, each with its moves: those of its file, or else `played`.
    pub(in crate::cli) fn read(&self, played: Option<Vec<i32>>) -> Result<Games> {
        let mut games: Games = self.each_file(|name, blocks| self.read_whole(name, blocks))?;
        for (game, played) in games.iter_mut().flatten().zip(played.iter().cycle()) {
            let twice = "the file has played moves of its own; leave out --played";
            require(game.played.is_empty(), twice)?;
            game.played.clone_from(played);
        }
        Ok(games)
    }

    /// The same, but a long plain list is left to be read as it is used.
    pub(in crate::cli) fn read_long(&self) -> Found<Long> {
        self.each_file(|name, mut blocks| {
            if !stream::is_streamable(&mut blocks, &self.options)? {
                return self.read_whole(name, blocks);
            }
            let (reading, name) = (Reading::in_pieces(&self.options), name.to_owned());
            let parts = stream::parts(blocks, reading).map(move |it| it.context(name.clone()));
            Ok(vec![Ok(Long::Stream(Box::new(parts)))])
        })
    }

    /// A file that cannot be read at all counts as one bad game.
    fn each_file<G: From<Game>>(&self, read: impl Fn(&str, Blocks) -> Found<G>) -> Found<G> {
        let (flags, format) = (&self.options, self.options.input_format);
        let fits =
            !flags.is_for_table() || matches!(format, None | Some(Format::Table | Format::Column));
        require(fits, "--column and the header flags are for a table")?;
        let fits = !flags.each_line || matches!(format, None | Some(Format::Plain));
        require(fits, "--each-line is for the plain format")?;
        if !self.numbers.is_empty() {
            let usage = |it: anyhow::Error| Usage(format!("{it:#}").replacen("line 1: ", "", 1));
            let games = self.arguments().map_err(usage)?;
            return Ok(games.into_iter().map(|game| Ok(game.into())).collect());
        }
        let (dash, mut games) = (PathBuf::from("-"), Vec::new());
        let advice = "give the numbers as arguments, with --file, or through a pipe";
        require(!self.file.is_empty() || !io::stdin().is_terminal(), advice)?;
        let dashes = self.file.iter().filter(|path| **path == dash).count();
        require(dashes < 2, "standard input can be read only once")?;
        let read = |name: &str, it| {
            Blocks::new(it)
                .and_then(|it| read(name, it))
                .context(name.to_owned())
        };
        for path in (self.file.iter()).chain(self.file.is_empty().then_some(&dash)) {
            let name = path.display().to_string();
            let found = match *path == dash {
                true => read("standard input", Box::new(io::stdin())),
                false => (File::open(path).context(format!("cannot read {name}")))
                    .and_then(|file| read(&name, Box::new(file))),
            };
            games.extend(found.unwrap_or_else(|error| vec![Err(error)]));
        }
        Ok(games)
    }

    fn read_whole<G: From<Game>>(&self, name: &str, blocks: Blocks) -> Found<G> {
        let (progress, mut reading) = (Progress::spinner("reading"), Reading::new(&self.options));
        let games = format::read(&text::decode(&blocks.read_all()?)?, &mut reading)?;
        drop(progress);
        reading.tell((self.file.len() > 1).then_some(name));
        let named = |game: Result<Game>| game.map(G::from).with_context(|| name.to_owned());
        Ok(games.into_iter().map(named).collect())
    }

    /// They have neither headings nor counts.
    fn arguments(&self) -> Result<Vec<Game>> {
        let (text, mut reading) = (self.numbers.join(" "), Reading::new(&self.options));
        ensure!(!is_blank(&text), "the arguments hold no number");
        reading.options.keep_count = true;
        let games = match format::decide(&text, &reading.options)? {
            Format::Plain => vec![Ok(plain::labelled(&text, 1, &mut reading)?.nums.into())],
            _ => format::read(&text, &mut reading)?,
        };
        reading.tell(None);
        games.into_iter().collect()
    }
}
