//! `game-analyzer trace`.

use clap::Args;

use super::options::{Common, Played};
use super::variant::Variant;
use crate::api::proto;
use crate::cli::print;
use crate::cli::progress::Progress;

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
    pub(super) fn run(self) -> anyhow::Result<()> {
        if self.variant.is_given() {
            return self.common.answer_scaled(None, |game, backend, out| {
                let (table, count) = (
                    print::MoveTable::new(&game.nums, out.places, false),
                    game.nums.len(),
                );
                let (outcome, moves) = backend.trace_variant(self.variant.request(game)?)?;
                let mut moves = Progress::over(moves, count);
                if self.common.json {
                    return moves.try_for_each(|step| out.json_move(&step?));
                }
                print::outcome(out, &self.variant.words(), &outcome)?;
                print::moves(out, &table, moves)
            });
        }
        self.common.answer_scaled(
            self.played.played,
            |proto::Game { nums, played }, backend, out| {
                let table = print::MoveTable::new(&nums, out.places, self.evaluate);
                let count = nums.len().saturating_sub(played.len());
                let request = proto::TraceRequest {
                    nums,
                    played,
                    evaluate: self.evaluate,
                    ..Default::default()
                };
                let (prediction, moves) = backend.trace(request)?;
                let mut moves = Progress::over(moves, count);
                if self.common.json {
                    return moves.try_for_each(|step| out.json_move(&step?));
                }
                print::headline(out, &prediction)?;
                print::moves(out, &table, moves)
            },
        )
    }
}
