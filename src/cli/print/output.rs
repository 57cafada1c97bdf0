//! Standard output: buffered, coloured only on a terminal, and quiet when its reader leaves.

use std::fmt;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::AutoStream;
use anyhow::Result;
use serde::Serialize;

use super::figures::Places;
use crate::cli::report::Fatal;

pub(in crate::cli) struct Output {
    stream: BufWriter<AutoStream<StdoutLock<'static>>>,
    /// Those of the game at hand.
    pub(in crate::cli) places: Places,
    /// Which of several games that is.
    game: Option<usize>,
    /// The last game that text was headed with.
    headed: Option<usize>,
}

#[derive(Serialize)]
struct OfGame<T> {
    game: usize,
    #[serde(flatten)]
    value: T,
}

impl Output {
    pub(in crate::cli) fn with(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mut output = Self {
            stream: BufWriter::with_capacity(64 << 10, AutoStream::auto(io::stdout().lock())),
            places: Places::default(),
            game: None,
            headed: None,
        };
        print(&mut output)?;
        output.flush()
    }

    /// What is printed from now on says that it belongs to this game.
    pub(in crate::cli) fn start_game(&mut self, index: usize) {
        self.game = Some(index);
    }

    pub(in crate::cli) fn line(&mut self, text: fmt::Arguments) -> Result<()> {
        if let Some(game) = self.game.filter(|_| self.headed != self.game) {
            let gap = if self.headed.replace(game).is_some() {
                "\n"
            } else {
                ""
            };
            writeln!(self.stream, "{gap}Game {game}").map_err(failure)?;
        }
        writeln!(self.stream, "{text}").map_err(failure)
    }

    pub(in crate::cli) fn json(&mut self, value: &impl Serialize) -> Result<()> {
        if self.places == Places(0) {
            return self.write_json(value);
        }
        let mut value = serde_json::to_value(value)?;
        self.places.restore(&mut value);
        self.write_json(value)
    }

    fn write_json(&mut self, value: impl Serialize) -> Result<()> {
        let written = match self.game {
            Some(game) => serde_json::to_writer(&mut self.stream, &OfGame { game, value }),
            None => serde_json::to_writer(&mut self.stream, &value),
        };
        written
            .map_err(io::Error::from)
            .and_then(|()| writeln!(self.stream))
            .map_err(failure)
    }

    pub(in crate::cli) fn flush(&mut self) -> Result<()> {
        self.stream.flush().map_err(failure)
    }
}

pub(super) fn failure(error: io::Error) -> anyhow::Error {
    anyhow::Error::from(match error.kind() {
        io::ErrorKind::BrokenPipe => Fatal::ReaderLeft,
        _ => Fatal::Failure(format!("cannot write the answer: {error}")),
    })
}
