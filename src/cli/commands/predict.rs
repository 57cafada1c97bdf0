//! `game-analyzer predict`.

use clap::{Args, ValueEnum};

use super::options::{Common, Played};
use super::variant::Variant;
use crate::api::proto;
use crate::cli::print;

#[derive(Args)]
pub(super) struct Predict {
    #[command(flatten)]
    played: Played,
    /// How to compute the margins; all give the same answer
    #[arg(long, default_value = "linear", conflicts_with = "variant")]
    algorithm: Algorithm,
    #[command(flatten)]
    variant: Variant,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
enum Algorithm {
    Linear = proto::Algorithm::Linear as isize,
    Minimax = proto::Algorithm::Minimax as isize,
    Memoized = proto::Algorithm::Memoized as isize,
    Table = proto::Algorithm::Table as isize,
    RollingRow = proto::Algorithm::RollingRow as isize,
}

impl Predict {
    pub(super) fn run(self) -> anyhow::Result<()> {
        if self.variant.is_given() {
            return self.common.answer_scaled(None, |game, backend, out| {
                let mut request = self.variant.request(game)?;
                request.outcome_only = true;
                let (outcome, _) = backend.trace_variant(request)?;
                match self.common.json {
                    true => out.json(&proto::TraceVariantResponse {
                        outcome: Some(outcome),
                        ..Default::default()
                    }),
                    false => print::outcome(out, &self.variant.words(), &outcome),
                }
            });
        }
        self.common.answer_scaled(
            self.played.played,
            |proto::Game { nums, played }, backend, out| {
                let algorithm = self.algorithm as i32;
                let request = proto::PredictRequest {
                    nums,
                    played,
                    algorithm,
                };
                let response = backend.predict(request)?;
                match self.common.json {
                    true => out.json(&response),
                    false => print::prediction(out, &response.prediction.unwrap_or_default()),
                }
            },
        )
    }
}
