//! Calls with one reply, end to end. Requests are encoded beforehand.

use std::io::Write;
use std::process::Command;

use bytes::Bytes;
use game_analyzer::proto::{ChooseMoveRequest, Level, PredictRequest, ReviewRequest};
use http::Version;
use prost::Message;

use crate::measure::{Target, compare, print_row, seconds, seconds_of};
use crate::peers::Peer;
use crate::requests::{predict_request, upload};
use crate::solver::stack_loop;
use crate::support::http::{Http, JSON, path_of, sized};
use crate::support::raw::{self, Raw};
use crate::support::{Server, random, random_moves};

const CALLS: u32 = 20_000;
const GRPC: &[&str] = &[
    "-c4",
    "-m25",
    "-Hcontent-type: application/grpc",
    "-Hte: trailers",
];
const HTTP1: &[&str] = &["-c100", "--h1", "-Hcontent-type: application/json"];

/// Seconds a call, with a hundred in flight. Without a body, it is a GET.
fn h2load(address: &str, flags: &[&str], path: &str, body: Option<&[u8]>) -> f64 {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut command = Command::new("h2load");
    command.args(flags).arg(format!("-n{CALLS}"));
    if let Some(body) = body {
        file.write_all(body).unwrap();
        command.arg("-d").arg(file.path());
    }
    command.arg(format!("http://{address}{path}"));
    let elapsed = seconds(|| {
        let output = command
            .output()
            .expect("h2load, from nghttp2, must be installed");
        assert!(String::from_utf8_lossy(&output.stdout).contains(&format!(" {CALLS} 2xx")));
    });
    elapsed / f64::from(CALLS)
}

/// A framed message of one field, with that field's number changed to 15.
fn as_unknown(message: &Bytes) -> Bytes {
    let mut unknown = message.to_vec();
    unknown[5] = 15 << 3 | 2;
    unknown.into()
}

pub async fn call(client: &Raw, path: &str, body: &Bytes) -> f64 {
    seconds_of(async { client.call(path, &[], body.clone()).await.unwrap() }).await
}

pub async fn small() {
    const ROUNDS: u32 = 15;
    let server = Server::start(&[]).await;
    let address = &server.address;
    let (request, empty) = (predict_request(20), raw::frame(false, &[]));
    compare(
        ["Predict on 20 numbers, under h2load", "The health check"],
        Target::Speed(0.92),
        ROUNDS as usize,
        async || h2load(address, GRPC, raw::PREDICT, Some(&request)),
        async || h2load(address, GRPC, raw::HEALTH, Some(&empty)),
    )
    .await;
    let json = serde_json::json!({ "nums": random(20) }).to_string();
    compare(
        ["The same as JSON over HTTP/1.1", "`GET /healthz`"],
        Target::Speed(0.8),
        ROUNDS as usize,
        async || h2load(address, HTTP1, raw::PREDICT, Some(json.as_bytes())),
        async || h2load(address, HTTP1, "/healthz", None),
    )
    .await;
    let succeeded = server.metric(&["handled_total", "\"OK\""]).await;
    assert_eq!(succeeded, f64::from(3 * ROUNDS * CALLS));

    let mut client = Http::connect(address, Version::HTTP_11).await;
    let reply = client.call("Predict", &[JSON], sized(json.clone())).await;
    let bare = Peer::start(&format!("bare:{}", str::from_utf8(&reply.body).unwrap())).await;
    compare(
        [
            "The same",
            "A bare handler of that POST, with a ready reply",
        ],
        Target::None,
        ROUNDS as usize,
        async || h2load(address, HTTP1, raw::PREDICT, Some(json.as_bytes())),
        async || h2load(&bare.greeting, HTTP1, raw::PREDICT, Some(json.as_bytes())),
    )
    .await;
    compare(
        ["That bare handler", "`GET /healthz`"],
        Target::None,
        ROUNDS as usize,
        async || h2load(&bare.greeting, HTTP1, raw::PREDICT, Some(json.as_bytes())),
        async || h2load(address, HTTP1, "/healthz", None),
    )
    .await;
}

/// Each side has a new server, whose peak is then its own.
async fn choose_move(predict: &Bytes) {
    let request = raw::framed(&ChooseMoveRequest {
        nums: random(10_000_000),
        level: Level::Medium.into(),
        ..Default::default()
    });
    let servers = [Server::start(&[]).await, Server::start(&[]).await];
    let ours = Raw::connect(&servers[0].address).await;
    let theirs = Raw::connect(&servers[1].address).await;
    let (work, beside) = ("ChooseMove on 10 million numbers", "Predict");
    compare(
        [work, beside],
        Target::Time(1.4),
        21,
        async || call(&ours, &path_of("ChooseMove"), &request).await,
        async || call(&theirs, raw::PREDICT, predict).await,
    )
    .await;
    let peaks = servers.map(|server| server.memory("VmHWM"));
    let [ours, theirs] = peaks.map(|mib| format!("{mib:.0} MiB"));
    let sides = ["Its peak memory", &ours, beside, &theirs];
    print_row(sides, peaks[0] / peaks[1], "memory", Target::Time(1.4));
}

pub async fn large() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let large = predict_request(10_000_000);
    let unknown = as_unknown(&large);
    assert_eq!(
        PredictRequest::decode(&unknown[5..]).unwrap(),
        PredictRequest::default()
    );
    let stock = Peer::start("stock:").await;
    let stock_client = Raw::connect(&stock.greeting).await;
    for (beside, receiver) in [
        ("The same bytes in an unknown field", &client),
        // Were our own upload slow, it would flatter the row above.
        ("That unknown field, sent to tonic", &stock_client),
    ] {
        compare(
            ["Predict on 10 million numbers", beside],
            Target::Time(2.0),
            21,
            async || call(&client, raw::PREDICT, &large).await,
            async || call(receiver, raw::PREDICT, &unknown).await,
        )
        .await;
    }

    choose_move(&large).await;

    let parts = upload(100_000_000);
    let unknown = Vec::from_iter(parts.iter().map(as_unknown)).concat().into();
    let parts = parts.concat().into();
    compare(
        [
            "Solve of 100 million raw numbers",
            "The same bytes in an unknown field",
        ],
        Target::Time(1.4),
        21,
        async || call(&client, raw::SOLVE, &parts).await,
        async || call(&client, raw::SOLVE, &unknown).await,
    )
    .await;

    let nums = random(1_000_000);
    let review = raw::framed(&ReviewRequest {
        nums: nums.clone(),
        played: random_moves(nums.len()),
        summary_only: true,
        ..Default::default()
    });
    compare(
        [
            "Review of 1 million moves, `summary_only`",
            "The plain stack loop, in process",
        ],
        Target::Time(8.0),
        101,
        async || call(&client, raw::REVIEW, &review).await,
        async || seconds(|| stack_loop(&nums)),
    )
    .await;
}
