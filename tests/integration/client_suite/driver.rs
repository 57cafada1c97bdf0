//! The Rust client's driver. See drivers.py.

use std::time::{Duration, Instant};
use std::{collections::HashMap, error::Error as _, fs, future, io, mem};

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use game_analyzer::Decimal;
use game_analyzer::client::{Client, Code, Error};
use game_analyzer::proto::{game_analyzer_client::GameAnalyzerClient, *};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;
use tokio::{runtime::Handle, sync::Notify, task, time::sleep};
use tonic::transport::Channel;

type Headers = HashMap<String, String>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    address: String,
    wrap: Option<bool>,
    ca: Option<String>,
    cert: Option<String>,
    key: Option<String>,
    token: Option<String>,
    retry_for_ms: Option<u64>,
    server_name: Option<String>,
    headers: Option<Headers>,
    ask_token: Option<bool>,
    ask_headers: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Call {
    method: String,
    request: Box<RawValue>,
    timeout_ms: Option<u64>,
    cancel_after_ms: Option<u64>,
    leave_at: usize,
    wait_at: Vec<usize>,
    source: String,
    bare: bool,
    again: bool,
    unread: bool,
    headers: Headers,
}

impl Call {
    fn request<T: DeserializeOwned>(&self) -> T {
        serde_json::from_str(self.request.get()).unwrap()
    }
}

enum Failure {
    Call(Error),
    Source,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Call(error)
    }
}

fn read_line() -> Option<String> {
    task::block_in_place(|| io::stdin().lines().next()).map(Result::unwrap)
}

fn ask<T: DeserializeOwned>(what: &str) -> io::Result<T> {
    println!("asking {what}");
    Ok(serde_json::from_str(&read_line().unwrap())?)
}

fn wait() {
    let statm = fs::read_to_string("/proc/self/statm").unwrap();
    let pages: usize = statm.split(' ').nth(1).unwrap().parse().unwrap();
    println!("waiting {}", 4096 * pages);
    read_line();
}

fn describe(error: &Error) -> String {
    format!("{} {}", error.code() as i32, error.reason().unwrap_or("-"))
}

fn move_line(it: Move) -> String {
    let margin = it.evaluation.unwrap_or_default().margin_if_left;
    format!("{} {} {} {margin}", it.ply, it.index, it.value)
}

fn joined(nums: impl IntoIterator<Item = impl ToString>) -> String {
    let words: Vec<_> = nums.into_iter().map(|it| it.to_string()).collect();
    words.join(" ")
}

async fn show(
    call: &Call,
    mut lines: impl Stream<Item = Result<String, Error>> + Unpin,
) -> Result<(), Error> {
    if call.unread {
        mem::forget(lines);
        return Ok(());
    }
    for count in 1.. {
        let Some(line) = lines.try_next().await? else {
            break;
        };
        println!("{line}");
        if count == call.leave_at && !call.again {
            break;
        }
        if call.wait_at.contains(&count) {
            wait();
        }
    }
    Ok(())
}

async fn solve(client: &Client, call: &Call, cancel: &Notify) -> Result<(), Failure> {
    let request: SolveRequest = call.request();
    let decimals = request.decimal_nums.iter().map(|it| it.parse().unwrap());
    let nums: Vec<Decimal> = request
        .nums
        .iter()
        .map(|&it| it.into())
        .chain(decimals)
        .collect();
    let last = async {
        // The client sends what it has read.
        sleep(Duration::ZERO).await;
        wait();
        if call.source == "cancel" {
            cancel.notify_one();
            future::pending::<()>().await;
        }
        Err(Failure::Source)
    };
    let source = stream::iter(nums.clone()).map(Ok);
    let it = match &*call.source {
        "" => client.solve(&nums).await?,
        "once" => client.solve_stream(source).await?,
        _ => {
            client
                .solve_stream(source.chain(stream::once(last)))
                .await?
        }
    };
    let digest = it.moves().fold(0, |digest, it| {
        (31 * digest + it.ply + 3 * it.player as u64 + 5 * it.side as u64 + 7 * it.index)
            % 1_000_003
    });
    let line = [it.first_side as i64].into_iter().chain(it.run_lengths);
    println!("{} {}\n{digest}", it.solution.margin, joined(line));
    Ok(())
}

async fn time(client: &Client, address: &str, call: &Call) -> Result<(), Error> {
    let mut stub = GameAnalyzerClient::connect(format!("http://{address}"))
        .await
        .unwrap();
    let (request, began, mut sum) = (call.request::<TraceRequest>(), Instant::now(), 0);
    if call.bare {
        let request = TraceRequest {
            batch_size: 1_000,
            ..request
        };
        let mut responses = stub.trace(request).await?.into_inner();
        while let Some(response) = responses.message().await? {
            sum += response.moves.iter().map(|it| it.value).sum::<i64>();
        }
    } else {
        let mut trace = client.trace(request.nums).await?;
        while let Some(it) = trace.try_next().await? {
            sum += it.value;
        }
    }
    println!("{} {sum}", began.elapsed().as_secs_f64());
    Ok(())
}

async fn run(client: &Client, address: &str, call: &Call, cancel: &Notify) -> Result<(), Failure> {
    match &*call.method {
        "Predict" => println!(
            "{}",
            client
                .predict(call.request::<PredictRequest>())
                .await?
                .margin
        ),
        "Explain" => {
            let it = client
                .explain(call.request::<ExplainRequest>().nums)
                .await?;
            println!("{} {}", it.prediction.unwrap().margin, it.blocks.len());
        }
        "ChooseMove" => {
            let it = client
                .choose_move(call.request::<ChooseMoveRequest>())
                .await?;
            println!("{}", move_line(it.chosen_move.unwrap()));
        }
        "Deal" => println!("{}", joined(client.deal(call.request()).await?.nums)),
        "BatchPredict" => {
            for it in client
                .batch_predict(call.request::<BatchPredictRequest>().games)
                .await?
            {
                match it {
                    Ok(prediction) => println!("{}", prediction.margin),
                    Err(error) => println!("{}", error.reason().unwrap()),
                }
            }
        }
        "Export" => {
            let request: ExportRequest = call.request();
            let parts = client.export(request.games.clone(), request.content());
            let lines = parts.map_ok(|it| {
                format!(
                    "{} {}",
                    it.row_count,
                    BASE64_STANDARD.encode(it.arrow_stream)
                )
            });
            show(call, lines).await?;
        }
        "Solve" => solve(client, call, cancel).await?,
        "Trace" => {
            let it = client.trace(call.request::<TraceRequest>()).await?;
            println!("{}", it.prediction().margin);
            show(call, it.map_ok(move_line)).await?;
        }
        "TraceDecimal" => {
            let request: TraceDecimalRequest = call.request();
            let nums = Vec::from_iter(request.nums.iter().map(|it| it.parse::<Decimal>().unwrap()));
            let request = TraceDecimalRequest {
                resume_after_ply: request.resume_after_ply,
                ..(nums, request.played().collect()).into()
            };
            let it = client.trace_decimal(request).await?;
            println!("{}", it.solution().margin);
            let line = |it: DecimalMove| format!("{} {} {}", it.ply, it.index, it.value);
            show(call, it.map_ok(line)).await?;
        }
        "TraceVariant" => {
            let it = client
                .trace_variant(call.request::<TraceVariantRequest>())
                .await?;
            println!("{}", it.outcome().margin);
            show(call, it.map_ok(move_line)).await?;
        }
        "Review" => {
            let request: ReviewRequest = call.request();
            let it = match request.summary_only || request.resume_after_ply > 0 {
                true => client.review(request).await?,
                false => {
                    client
                        .review((request.nums.clone(), request.played().collect()))
                        .await?
                }
            };
            println!("{}", it.summary().after.unwrap().margin);
            let line = |it: ReviewedMove| {
                format!("{} {}", move_line(it.played_move.unwrap()), it.points_lost)
            };
            show(call, it.map_ok(line)).await?;
        }
        "Time" => time(client, address, call).await?,
        other => panic!("no method {other}"),
    }
    Ok(())
}

async fn connect(it: &Settings) -> Result<Client, Error> {
    let mut builder = Client::builder().on_retry(|it| {
        let (error, delay) = (describe(&it.error), it.delay.as_millis());
        println!("retry {} {error} {delay} {}", it.method, it.resume_after);
    });
    if let Some(ca) = &it.ca {
        builder = builder.tls_ca(ca);
    }
    if let Some((cert, key)) = it.cert.as_ref().zip(it.key.as_ref()) {
        builder = builder.tls_identity(cert, key);
    }
    if let Some(token) = &it.token {
        builder = builder.token(token);
    }
    if let Some(name) = &it.server_name {
        builder = builder.tls_server_name(name);
    }
    if it.ask_token.is_some() {
        builder = builder.token_with(|| async { ask("token") });
    }
    if it.ask_headers.is_some() {
        builder = builder.headers_with(|| ask("headers").unwrap());
    }
    builder = builder.headers(it.headers.clone().unwrap_or_default());
    if let Some(time) = it.retry_for_ms {
        builder = builder.retry_for(Duration::from_millis(time));
    }
    if it.wrap.is_none() {
        return builder.connect(&it.address).await;
    }
    let endpoint = Channel::from_shared(format!("http://{}", it.address)).unwrap();
    builder.wrap(endpoint.connect_lazy())
}

/// It runs as a task, so it builds only if the client's futures are `Send`.
async fn serve() {
    let settings: Settings = serde_json::from_str(&read_line().unwrap()).unwrap();
    // The other clients connect at their first call, so a failure to connect is told then.
    let mut client = match connect(&settings).await {
        Err(error) if error.code() == Code::InvalidArgument => return println!("refused {error}"),
        connected => Some(connected),
    };
    println!("ready");
    while let Some(line) = read_line() {
        let call: Call = serde_json::from_str(&line).unwrap();
        if call.method == "Close" {
            client = None;
            let (left, began) = (
                || Handle::current().metrics().num_alive_tasks() - 1,
                Instant::now(),
            );
            while left() > 0 && began.elapsed().as_secs() < 10 {
                sleep(Duration::from_millis(10)).await;
            }
            println!("left {}\nend", left());
            continue;
        }
        if client.as_ref().is_some_and(Result::is_err) {
            client = Some(connect(&settings).await);
        }
        let (client, cancel) = (client.clone().unwrap(), Notify::new());
        let work = async {
            let timeout = call.timeout_ms.map_or(Duration::MAX, Duration::from_millis);
            run(
                &client?
                    .with_timeout(timeout)
                    .with_headers(call.headers.clone()),
                &settings.address,
                &call,
                &cancel,
            )
            .await
        };
        let patience = call
            .cancel_after_ms
            .map_or(Duration::MAX, Duration::from_millis);
        tokio::select! {
            result = work => match result {
                Ok(()) => println!("end"),
                Err(Failure::Call(error)) if error.code() == Code::Unauthenticated && error.source().is_some_and(|it| it.is::<io::Error>()) => {
                    println!("raised");
                }
                Err(Failure::Call(error)) if error.code() == Code::InvalidArgument && error.reason().is_none() => {
                    println!("refused {error}");
                }
                Err(Failure::Call(error)) => {
                    let game = error.game().map(|it| format!(" (game {it})")).unwrap_or_default();
                    println!("error {} {}{game}", describe(&error), error.message());
                }
                Err(Failure::Source) => println!("raised"),
            },
            // In Rust, to cancel is to drop, and gives no error.
            _ = tokio::time::timeout(patience, cancel.notified()) => println!("error 1 CANCELLED dropped"),
        }
    }
}

#[tokio::main]
async fn main() {
    tokio::spawn(serve()).await.unwrap();
}
