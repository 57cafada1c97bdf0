//! Predicts a game, then streams its optimal play, resuming if the stream breaks.
//!
//! ```text
//! cargo run --example replay -- [ADDRESS [NUMBER...]]
//! ```

use std::{env, process::ExitCode, time::Duration};

use anyhow::Context;
use game_analyzer::proto::game_analyzer_client::GameAnalyzerClient;
use game_analyzer::proto::{PredictRequest, Side, TraceRequest};
use tonic::{Code, Status, transport::Channel};
use tonic_types::StatusExt;

const MAX_RETRIES: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(250);

type Client = GameAnalyzerClient<Channel>;

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run().await else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref::<Status>() {
        Some(status) => {
            let reason = reason(status).unwrap_or_else(|| "RPC failed".to_owned());
            eprintln!("error: {reason}: {}", status.message());
        }
        None => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}

async fn run() -> anyhow::Result<()> {
    let mut args = env::args().skip(1);
    let address = args.next().unwrap_or_else(|| "localhost:50051".to_owned());
    let parse = |arg: String| {
        arg.parse()
            .with_context(|| format!("not a 64-bit integer: {arg}"))
    };
    let mut nums = args.map(parse).collect::<anyhow::Result<Vec<i64>>>()?;
    if nums.is_empty() {
        nums = vec![1, 5, 233, 7];
    }

    let mut client = Client::connect(format!("http://{address}")).await?;
    let request = PredictRequest {
        nums: nums.clone(),
        ..Default::default()
    };
    let result = client
        .predict(request)
        .await?
        .into_inner()
        .prediction
        .unwrap_or_default();
    println!(
        "Winner: player {} (score {} to {})",
        result.winner, result.player_one_score, result.player_two_score
    );

    let mut request = TraceRequest {
        nums,
        batch_size: 1000,
        ..Default::default()
    };
    let mut retries = 0;
    loop {
        let resumed_after = request.resume_after_ply;
        let Err(status) = trace(&mut client, &mut request).await else {
            return Ok(());
        };
        if request.resume_after_ply > resumed_after {
            retries = 0;
        }
        if retries == MAX_RETRIES || !is_resumable(&status) {
            return Err(status.into());
        }
        eprintln!("resuming after ply {}", request.resume_after_ply);
        tokio::time::sleep(FIRST_DELAY * 2u32.pow(retries)).await;
        retries += 1;
    }
}

/// Prints moves, and keeps `request` ready to resume after the last one printed.
async fn trace(client: &mut Client, request: &mut TraceRequest) -> Result<(), Status> {
    let mut stream = client.trace(request.clone()).await?.into_inner();
    while let Some(response) = stream.message().await? {
        for step in response.moves {
            let side = if step.side() == Side::Left {
                "left"
            } else {
                "right"
            };
            println!(
                "{}. player {} takes {} from the {side} (score {} to {})",
                step.ply, step.player, step.value, step.player_one_score, step.player_two_score
            );
            request.resume_after_ply = step.ply;
        }
        if response.remaining_move_count == 0 {
            return Ok(());
        }
    }
    Err(Status::unavailable("the stream ended early"))
}

fn reason(status: &Status) -> Option<String> {
    status.get_details_error_info().map(|info| info.reason)
}

/// UNAVAILABLE, or a reset: one of three other codes, without a reason.
fn is_resumable(status: &Status) -> bool {
    match status.code() {
        Code::Unavailable => true,
        Code::Cancelled | Code::Internal | Code::Unknown => reason(status).is_none(),
        _ => false,
    }
}
