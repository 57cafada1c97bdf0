//! `game-analyzer review`.

use clap::Args;

use super::options::{Common, Played};
use crate::api::proto;
use crate::cli::print;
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
        self.common.answer_scaled(
            self.played.played,
            |proto::Game { nums, played }, backend, out| {
                if played.is_empty() {
                    tell(
                        "note",
                        "there are no moves to grade; give them with --played",
                    );
                }
                let table = print::MoveTable::new(&nums, out.places, true);
                let summary_only = self.summary_only;
                let count = if summary_only { 0 } else { played.len() };
                let request = proto::ReviewRequest {
                    nums,
                    played,
                    summary_only,
                    ..Default::default()
                };
                let (summary, moves) = backend.review(request)?;
                let mut moves = Progress::over(moves, count);
                match (self.common.json, self.summary_only) {
                    (true, true) => out.json(&proto::ReviewResponse {
                        summary: Some(summary),
                        ..Default::default()
                    }),
                    (true, false) => moves.try_for_each(|step| out.json(&step?)),
                    (false, _) => print::review(out, &table, &summary, moves, count),
                }
            },
        )
    }
}
