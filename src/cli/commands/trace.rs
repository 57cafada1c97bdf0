//! `game-analyzer trace`.

use anyhow::Result;
use clap::Args;

use super::options::{Common, Played};
use super::variant::Variant;
use crate::api::proto;
use crate::cli::game::{Scaled, Wide};
use crate::cli::print::{self, MoveTable, Output, Places};
use crate::cli::report::{TooLarge, refusal};
use crate::cli::{backend::Backend, progress::Progress};
use crate::{rpc::validate, wire::messages};

#[derive(Args)]
pub(super) struct Trace {
    #[command(flatten)]
    played: Played,
    /// Show both moves' margins at every ply
    #[arg(long, conflicts_with = "variant")]
    evaluate: bool,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    common: Common,
}

impl Trace {
    pub(super) fn run(mut self) -> Result<()> {
        if self.variant.is_given() {
            let answer = |game, backend: &_, out: &mut _| self.variant(game, backend, out);
            return self.common.answer_scaled(None, answer);
        }
        let games = self.common.source.read(self.played.played.take())?;
        self.common.answer(games, |game, backend, out| {
            let game = match Scaled::new(game) {
                Err(wide) if !self.evaluate => return self.any(*wide, backend, out),
                game => game?,
            };
            let spare = (backend.is_remote() && !self.evaluate).then(|| game.clone());
            match (self.narrow(game, backend, out), spare) {
                // A server refuses a request before its first move.
                (Err(error), Some(game)) if error.is::<TooLarge>() => {
                    self.any(game.widen(), backend, out)
                }
                (result, _) => result,
            }
        })
    }

    fn variant(&self, game: proto::Game, backend: &Backend, out: &mut Output) -> Result<()> {
        let (table, count) = (
            MoveTable::new(&game.nums, out.places, false),
            game.nums.len(),
        );
        let (outcome, moves) = backend.trace_variant(self.variant.request(game)?)?;
        let mut moves = Progress::over(moves, count);
        if self.common.json {
            return moves.try_for_each(|step| out.json_move(&step?));
        }
        print::outcome(out, &self.variant.words(), &outcome)?;
        print::moves(out, &table, moves.map(|step| Ok(table.row(step?))))
    }

    fn narrow(
        &self,
        Scaled { game, places }: Scaled,
        backend: &Backend,
        out: &mut Output,
    ) -> Result<()> {
        out.places = Places(places);
        let table = MoveTable::new(&game.nums, out.places, self.evaluate);
        let count = game.nums.len().saturating_sub(game.played.len());
        let (prediction, moves) = backend.trace(proto::TraceRequest {
            nums: game.nums,
            played: game.played,
            evaluate: self.evaluate,
            ..Default::default()
        })?;
        let mut moves = Progress::over(moves, count);
        if self.common.json {
            return moves.try_for_each(|step| out.json_move(&step?));
        }
        print::headline(out, &prediction)?;
        print::moves(out, &table, moves.map(|step| Ok(table.row(step?))))
    }

    fn any(&self, game: Wide, backend: &Backend, out: &mut Output) -> Result<()> {
        let position = validate::decimal_position(game.nums, game.played).map_err(refusal)?;
        let table = MoveTable::new(position.nums(), Places(position.places), false);
        let count = position.remaining().len();
        let (solution, moves) = backend.trace_any(position)?;
        let mut moves = Progress::over(moves, count);
        if self.common.json {
            // These messages have their point.
            out.places = Places(0);
            return moves.try_for_each(|step| out.json(&messages::decimal_move(step)));
        }
        print::solution_headline(out, &solution, count)?;
        print::moves(out, &table, moves.map(|step| Ok(table.decimal_row(step))))
    }
}
