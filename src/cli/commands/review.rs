//! `game-analyzer review`.

use clap::Args;

use super::options::{Common, Played};
use crate::api::proto;
use crate::cli::backend::Backend;
use crate::cli::print::{self, Output};
use crate::cli::{progress::Progress, report::tell};

#[derive(Args)]
pub(super) struct Review {
    #[command(flatten)]
    played: Played,
    /// Print the summary and no moves
    #[arg(long)]
    summary_only: bool,
    #[command(flatten)]
    common: Common,
}

impl Review {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let proto::Game { nums, played } = self.common.source.read(self.played.played)?;
        if played.is_empty() {
            tell(
                "note",
                "there are no moves to grade; give them with --played",
            );
        }
        let table = print::MoveTable::new(&nums, true);
        let count = if self.summary_only { 0 } else { played.len() };
        let request = proto::ReviewRequest {
            nums,
            played,
            summary_only: self.summary_only,
            ..Default::default()
        };
        let (summary, moves) = Backend::new(&self.common.server)?.review(request)?;
        let mut moves = Progress::over(moves, count);
        Output::with(|out| match (self.common.json, self.summary_only) {
            (true, true) => out.json(&proto::ReviewResponse {
                summary: Some(summary),
                ..Default::default()
            }),
            (true, false) => moves.try_for_each(|step| out.json(&step?)),
            (false, _) => print::review(out, &table, &summary, moves, count),
        })
    }
}
