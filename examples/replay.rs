//! Predicts a game, then streams its optimal play, resuming if the stream breaks.
//!
//! ```text
//! cargo run --example replay -- [ADDRESS [NUMBER...]]
//! ```

use std::{env, fs, process::ExitCode, time::Duration};

use anyhow::{Context, ensure};
use game_analyzer::proto::game_analyzer_client::GameAnalyzerClient;
use game_analyzer::proto::{PredictRequest, Side, TraceRequest};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Certificate, Channel, ClientTlsConfig};
use tonic::{Code, Request, Status};
use tonic_types::StatusExt;

const MAX_RETRIES: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(250);
const KEEPALIVE: Duration = Duration::from_secs(10);

type Client = GameAnalyzerClient<InterceptedService<Channel, Bearer>>;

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

    let mut client = connect(&address).await?;
    let request = PredictRequest {
        nums: nums.clone(),
        ..Default::default()
    };
    let mut retries = 0;
    let result = loop {
        match client.predict(request.clone()).await {
            Err(status) if retries < MAX_RETRIES && !retry_delay(&status).is_zero() => {
                pause(&status, retries).await;
                retries += 1;
            }
            response => break response?.into_inner().prediction.unwrap_or_default(),
        }
    };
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
        pause(&status, retries).await;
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

/// Uses TLS if the address starts with `https://`, or `GAME_ANALYZER_TLS_CA` is set.
/// Sends the first token in `GAME_ANALYZER_TOKEN_FILE`, if that is set.
async fn connect(address: &str) -> anyhow::Result<Client> {
    let authority = read("GAME_ANALYZER_TLS_CA", "certificate", |text| {
        let is_pem = text.contains("-----BEGIN CERTIFICATE-----");
        is_pem.then(|| Certificate::from_pem(text))
    })?;
    let token = read("GAME_ANALYZER_TOKEN_FILE", "token", |text| {
        let token = text
            .trim_start_matches('\u{feff}')
            .trim()
            .lines()
            .next()?
            .trim();
        let is_token = token.bytes().all(|byte| byte.is_ascii_graphic());
        format!("Bearer {token}").parse().ok().filter(|_| is_token)
    })?;
    let target = address.strip_prefix("https://").unwrap_or(address);
    let secure = || Channel::from_shared(format!("https://{target}"));
    let tls = ClientTlsConfig::new();
    let endpoint = match authority {
        Some(authority) => secure()?.tls_config(tls.ca_certificate(authority))?,
        None if target != address => secure()?.tls_config(tls.with_native_roots())?,
        None => Channel::from_shared(format!("http://{target}"))?,
    };
    let channel = endpoint
        .http2_keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(KEEPALIVE)
        .connect()
        .await?;
    Ok(GameAnalyzerClient::with_interceptor(channel, Bearer(token)))
}

/// Parses the file that the variable names, if it is set.
fn read<T>(variable: &str, what: &str, parse: fn(&str) -> Option<T>) -> anyhow::Result<Option<T>> {
    let Some(path) = env::var_os(variable).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let name = path.display();
    let text =
        fs::read_to_string(&path).with_context(|| format!("{variable}: cannot read {name}"))?;
    let value = parse(&text);
    ensure!(value.is_some(), "{variable}: no {what} in {name}");
    Ok(value)
}

struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = self.0.clone() {
            request.metadata_mut().insert("authorization", value);
        }
        Ok(request)
    }
}

fn retry_delay(status: &Status) -> Duration {
    let info = status.get_details_retry_info();
    info.and_then(|info| info.retry_delay).unwrap_or_default()
}

async fn pause(status: &Status, retries: u32) {
    tokio::time::sleep(retry_delay(status).max(FIRST_DELAY * 2u32.pow(retries))).await;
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
