//! Standard output: buffered, coloured only on a terminal, and quiet when its reader leaves.

use std::fmt;
use std::io::{self, BufWriter, Stdout, Write};

use anstream::AutoStream;
use anyhow::Result;
use serde::Serialize;

use super::figures::Places;
use crate::{api::proto, cli::report::Fatal, wire};

const BUFFER_BYTES: usize = 64 << 10;

pub(in crate::cli) struct Output {
    text: BufWriter<AutoStream<Stdout>>,
    /// It has no colours, and looking for them takes longer than writing it. A command prints one of the two.
    json: BufWriter<Stdout>,
    line: Vec<u8>,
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
            text: BufWriter::with_capacity(BUFFER_BYTES, AutoStream::auto(io::stdout())),
            json: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
            line: Vec::new(),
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
            writeln!(self.text, "{gap}Game {game}").map_err(failure)?;
        }
        writeln!(self.text, "{text}").map_err(failure)
    }

    pub(in crate::cli) fn json(&mut self, value: &impl Serialize) -> Result<()> {
        if self.places == Places(0) {
            return self.write_json(value);
        }
        let mut value = serde_json::to_value(value)?;
        self.places.restore(&mut value);
        self.write_json(value)
    }

    /// As [`json`](Self::json), but quick for the moves of one game, which come by the million.
    pub(in crate::cli) fn json_move(&mut self, step: &proto::Move) -> Result<()> {
        if self.places != Places(0) && step.evaluation.is_none() {
            let text = |units| self.places.exact(units).to_string();
            return self.write_json(proto::DecimalMove {
                ply: step.ply,
                player: step.player,
                side: step.side,
                index: step.index,
                value: text(step.value),
                player_one_score: text(step.player_one_score),
                player_two_score: text(step.player_two_score),
            });
        }
        if self.places != Places(0) || self.game.is_some() {
            return self.json(step);
        }
        self.line.clear();
        wire::write_json_move(step, &mut self.line);
        self.line.push(b'\n');
        self.json.write_all(&self.line).map_err(failure)
    }

    fn write_json(&mut self, value: impl Serialize) -> Result<()> {
        let written = match self.game {
            Some(game) => serde_json::to_writer(&mut self.json, &OfGame { game, value }),
            None => serde_json::to_writer(&mut self.json, &value),
        };
        written
            .map_err(io::Error::from)
            .and_then(|()| writeln!(self.json))
            .map_err(failure)
    }

    pub(in crate::cli) fn flush(&mut self) -> Result<()> {
        self.text.flush().and(self.json.flush()).map_err(failure)
    }
}

pub(super) fn failure(error: io::Error) -> anyhow::Error {
    anyhow::Error::from(match error.kind() {
        io::ErrorKind::BrokenPipe => Fatal::ReaderLeft,
        _ => Fatal::Failure(format!("cannot write the answer: {error}")),
    })
}
