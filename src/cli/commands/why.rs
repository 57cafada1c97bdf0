//! `game-analyzer why`.

use clap::Args;
use serde::Serialize;

use super::options::Common;
use crate::api::proto;
use crate::cli::{print, report::note_ignored};

#[derive(Args)]
pub(super) struct Why {
    #[command(flatten)]
    common: Common,
}

/// Explain's response, without its table.
#[derive(Serialize)]
struct Json {
    prediction: Option<proto::Prediction>,
    blocks: Vec<proto::Block>,
    fusions: Vec<proto::Fusion>,
}

impl Why {
    pub(super) fn run(self) -> anyhow::Result<()> {
        self.common
            .answer_scaled(None, |proto::Game { nums, played }, backend, out| {
                note_ignored(&played, "the whole array is fused");
                let response = backend.why(proto::ExplainRequest { nums })?;
                match self.common.json {
                    true => out.json(&Json {
                        prediction: response.prediction,
                        blocks: response.blocks,
                        fusions: response.fusions,
                    }),
                    false => print::why(out, &response),
                }
            })
    }
}
