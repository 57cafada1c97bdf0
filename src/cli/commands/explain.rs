//! `game-analyzer explain`.

use clap::Args;

use super::options::Common;
use crate::api::proto;
use crate::cli::print;
use crate::cli::report::tell;

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    common: Common,
}

impl Explain {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer_scaled(None, |proto::Game { nums, played }, backend, out| {
                if !played.is_empty() {
                    tell(
                        "note",
                        "the table is of the whole array; the played moves are ignored",
                    );
                }
                let response = backend.explain(proto::ExplainRequest { nums })?;
                match self.common.json {
                    true => out.json(&response),
                    false => print::explanation(out, &response),
                }
            })
    }
}
