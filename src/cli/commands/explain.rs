//! `game-analyzer explain`.

use clap::Args;

use super::options::Common;
use crate::api::proto;
use crate::cli::backend::Backend;
use crate::cli::print::{self, Output};
use crate::cli::report::tell;

#[derive(Args)]
pub(super) struct Explain {
    #[command(flatten)]
    common: Common,
}

impl Explain {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let proto::Game { nums, played } = self.common.source.read(None)?;
        if !played.is_empty() {
            tell(
                "note",
                "the table is of the whole array; the played moves are ignored",
            );
        }
        let response =
            Backend::new(&self.common.server)?.explain(proto::ExplainRequest { nums })?;
        Output::with(|out| match self.common.json {
            true => out.json(&response),
            false => print::explanation(out, &response),
        })
    }
}
