//! `game-analyzer solve`.

use anyhow::ensure;
use clap::Args;

use super::options::Common;
use crate::cli::{game::Long, print};

#[derive(Args)]
pub(super) struct Solve {
    #[command(flatten)]
    common: Common,
}

impl Solve {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer(self.common.source.read_long()?, |game, backend, out| {
                ensure!(
                    !matches!(&game, Long::Whole(game) if !game.played.is_empty()),
                    "the game has played moves, but solve plays from the start; predict and trace take them"
                );
                let mut responses = backend.solve(game)?;
                match self.common.json {
                    true => responses.try_for_each(|response| out.json(&response?)),
                    false => print::solution(out, responses),
                }
            })
    }
}
