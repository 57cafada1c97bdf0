//! Predicts a game, then streams its optimal play.
//!
//! ```text
//! cargo run --example replay -- [ADDRESS [NUMBER...]]
//! ```

use std::{env, fs, process::ExitCode};

use anyhow::{Context, ensure};
use futures_util::TryStreamExt;
use game_analyzer::client::{Client, Error};
use game_analyzer::proto::Side;

#[tokio::main]
async fn main() -> ExitCode {
    let Err(error) = run().await else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref::<Error>() {
        Some(it) => eprintln!(
            "error: {}: {}",
            it.reason().unwrap_or("RPC failed"),
            it.message()
        ),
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

    let client = connect(&address).await?;
    let result = client.predict(nums.clone()).await?;
    println!(
        "Winner: player {} (score {} to {})",
        result.winner, result.player_one_score, result.player_two_score
    );
    let mut trace = client.trace(nums).await?;
    while let Some(step) = trace.try_next().await? {
        let side = if step.side() == Side::Left {
            "left"
        } else {
            "right"
        };
        println!(
            "{}. player {} takes {} from the {side} (score {} to {})",
            step.ply, step.player, step.value, step.player_one_score, step.player_two_score
        );
    }
    Ok(())
}

/// Makes a client with the TLS authority and the token that the environment names.
async fn connect(address: &str) -> anyhow::Result<Client> {
    let mut builder = Client::builder().on_retry(|retry| {
        if retry.method == "Trace" {
            eprintln!("resuming after ply {}", retry.resume_after);
        }
    });
    let pem = |text: &str| {
        text.contains("-----BEGIN CERTIFICATE-----")
            .then(|| text.to_owned())
    };
    if let Some(pem) = read("GAME_ANALYZER_TLS_CA", "certificate", pem)? {
        builder = builder.tls_ca(pem);
    }
    let token = |text: &str| {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'))?;
        first
            .bytes()
            .all(|byte| byte.is_ascii_graphic())
            .then(|| first.to_owned())
    };
    if let Some(token) = read("GAME_ANALYZER_TOKEN_FILE", "token", token)? {
        builder = builder.token(token);
    }
    Ok(builder.connect(address).await?)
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
