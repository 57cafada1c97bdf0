//! The commands that ask a question: read the game, get the answer, print it.

use anyhow::ensure;
use clap::{Args, ValueEnum};
use tonic_health::pb::health_check_response::ServingStatus;

use super::backend::Backend;
use super::input::Source;
use super::print::{self, Output};
use super::progress::Progress;
use super::remote::{Remote, Server};
use super::tell;
use crate::api::proto;

#[derive(Args)]
struct Common {
    #[command(flatten)]
    source: Source,
    /// Print proto3 JSON; for streams, one move to a line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(Args)]
struct Played {
    /// The moves made so far, such as LRRL
    #[arg(long, value_name = "MOVES", value_parser = sides)]
    // Spelled out, or clap would expect one argument for each move.
    played: Option<std::vec::Vec<i32>>,
}

fn sides(letters: &str) -> Result<Vec<i32>, String> {
    let letters = letters
        .chars()
        .filter(|letter| !matches!(letter, ' ' | ','));
    let side = |letter: char| match letter.to_ascii_uppercase() {
        'L' => Ok(proto::Side::Left.into()),
        'R' => Ok(proto::Side::Right.into()),
        _ => Err(format!("{letter:?} is neither L nor R")),
    };
    letters.map(side).collect()
}

#[derive(Args)]
pub(super) struct Predict {
    #[command(flatten)]
    played: Played,
    /// How to compute the margins; all give the same answer
    #[arg(long, default_value = "linear")]
    algorithm: Algorithm,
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
        let proto::Game { nums, played } = self.common.source.read(self.played.played)?;
        let algorithm = self.algorithm as i32;
        let request = proto::PredictRequest {
            nums,
            played,
            algorithm,
        };
        let response = Backend::new(&self.common.server)?.predict(request)?;
        Output::with(|out| match self.common.json {
            true => out.json(&response),
            false => print::prediction(out, &response.prediction.unwrap_or_default()),
        })
    }
}

#[derive(Args)]
pub(super) struct Trace {
    #[command(flatten)]
    played: Played,
    /// Show both moves' margins at every ply
    #[arg(long)]
    evaluate: bool,
    #[command(flatten)]
    common: Common,
}

impl Trace {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let proto::Game { nums, played } = self.common.source.read(self.played.played)?;
        let table = print::MoveTable::new(&nums, self.evaluate);
        let count = nums.len().saturating_sub(played.len());
        let request = proto::TraceRequest {
            nums,
            played,
            evaluate: self.evaluate,
            ..Default::default()
        };
        let (prediction, moves) = Backend::new(&self.common.server)?.trace(request)?;
        let mut moves = Progress::over(moves, count);
        Output::with(|out| match self.common.json {
            true => moves.try_for_each(|step| out.json(&step?)),
            false => print::trace(out, &table, &prediction, moves),
        })
    }
}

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

#[derive(Args)]
#[command(mut_arg("url", |url| url.default_value("localhost:50051").help("The server to ask")))]
pub(super) struct Health {
    /// Print proto3 JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

impl Health {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let remote = Remote::connect(&self.server)?.expect("--server has a default here");
        let status = remote.health()?;
        Output::with(|out| match self.json {
            true => out.json(&serde_json::json!({ "status": status.as_str_name() })),
            false => out.line(format_args!("{}", status.as_str_name())),
        })?;
        ensure!(
            status == ServingStatus::Serving,
            "the server is not serving"
        );
        Ok(())
    }
}
