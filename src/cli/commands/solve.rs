//! `game-analyzer solve`.

use clap::Args;

use super::options::Common;
use crate::cli::{game::Long, print, report::note_ignored};

#[derive(Args)]
pub(super) struct Solve {
    #[command(flatten)]
    common: Common,
}

impl Solve {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer(self.common.source.read_long()?, |game, backend, out| {
                if let Long::Whole(game) = &game {
                    note_ignored(&game.played, "the whole array is solved");
                }
                let mut responses = backend.solve(game)?;
                match self.common.json {
                    true => responses.try_for_each(|response| out.json(&response?)),
                    false => print::solution(out, responses),
                }
            })
    }
}
