//! `game-analyzer export`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::options::Played;
use crate::api::proto;
use crate::cli::backend::Backend;
use crate::cli::print::{self, Format, TableWriter};
use crate::cli::{game::Scaled, input::Source};
use crate::cli::{progress::Progress, remote::Server, report::Usage};

/// Extensions that promise what is not written here.
const OTHER_FORMATS: &str = "parquet pq orc avro xlsx xls ods json jsonl ndjson xml html npy npz pkl pickle h5 hdf5 sqlite duckdb gz bz2 xz zst zip";

#[derive(Args)]
pub(super) struct Export {
    #[command(flatten)]
    played: Played,
    /// Which rows and columns the table has
    #[arg(long, default_value = "line")]
    content: Content,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: arrow if --output ends in .arrow or .feather, and otherwise csv]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    server: Server,
}

#[derive(Clone, Copy, ValueEnum)]
enum Content {
    /// Optimal play, after the played moves
    Line = proto::Content::Line as isize,
    /// The same, with both moves' margins
    EvaluatedLine = proto::Content::EvaluatedLine as isize,
    /// The played moves, graded
    Review = proto::Content::Review as isize,
    /// One row for each game: who wins, and with which move
    Result = proto::Content::Result as isize,
}

impl Export {
    pub(super) fn run(self) -> Result<()> {
        let format = match self.format {
            Some(format) => format,
            None => format_by_name(self.output.as_deref())?,
        };
        ensure!(
            format == Format::Csv || self.output.is_some() || !io::stdout().is_terminal(),
            Usage("an Arrow file is not for a terminal; give --output".into())
        );

        let read = self
            .source
            .read(self.played.played)?
            .into_iter()
            .enumerate();
        let scaled = read.map(|(index, game)| {
            game.and_then(|game| Ok(Scaled::new(game)?))
                .with_context(|| format!("game {index}"))
        });
        let scaled =
            scaled.map(|scaled| scaled.map(|Scaled { game, places }| (game, places as u8)));
        let (games, places): (Vec<_>, Vec<_>) = scaled.collect::<Result<_>>()?;
        let backend = Backend::new(&self.server)?;
        let _progress = self
            .output
            .is_some()
            .then(|| Progress::spinner("exporting"));
        print::write_whole(self.output.as_deref(), |out: &mut dyn Write| {
            let mut table = TableWriter::new(format, &places, out);
            let content = proto::Content::try_from(self.content as i32)?;
            backend.export(games, content, |stream| table.write(stream))?;
            table.finish()
        })
    }
}

fn format_by_name(path: Option<&Path>) -> Result<Format, Usage> {
    let extension = path.and_then(Path::extension).unwrap_or_default();
    match &*extension.to_string_lossy().to_ascii_lowercase() {
        "arrow" | "feather" => Ok(Format::Arrow),
        other if OTHER_FORMATS.split(' ').any(|it| it == other) => Err(Usage(format!(
            "export writes CSV and Arrow, not .{other}; give --format to keep that name, or convert the table that `gameanalyzer.export` gives in Python"
        ))),
        _ => Ok(Format::Csv),
    }
}
