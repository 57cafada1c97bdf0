//! `game-analyzer solve`.

use clap::Args;

use super::options::Common;
use crate::cli::{input::Long, print, report::tell};

#[derive(Args)]
pub(super) struct Solve {
    #[command(flatten)]
    common: Common,
}

impl Solve {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer(self.common.source.read_long()?, |game, backend, out| {
                if matches!(&game, Long::Whole(game) if !game.played.is_empty()) {
                    tell(
                        "note",
                        "the whole array is solved; the played moves are ignored",
                    );
                }
                let mut responses = backend.solve(game)?;
                match self.common.json {
                    true => responses.try_for_each(|response| out.json(&response?)),
                    false => print::solution(out, responses),
                }
            })
    }
}
