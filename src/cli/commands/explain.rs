//! `game-analyzer explain`.

use clap::Args;

use super::options::Common;
use crate::api::proto;
use crate::cli::print;
use crate::cli::report::note_ignored;

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    common: Common,
}

impl Explain {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer_scaled(None, |proto::Game { nums, played }, backend, out| {
                note_ignored(&played, "the table is of the whole array");
                let response = backend.explain(proto::ExplainRequest { nums })?;
                match self.common.json {
                    true => out.json(&response),
                    false => print::explanation(out, &response),
                }
            })
    }
}
