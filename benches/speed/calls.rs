//! Calls with one reply, end to end. Requests are encoded beforehand.

use std::io::Write;
use std::process::Command;

use bytes::Bytes;
use game_analyzer::proto::{PredictRequest, ReviewRequest};
use prost::Message;

use crate::measure::{Target, compare, seconds, seconds_of};
use crate::peers::Peer;
use crate::requests::predict_request;
use crate::solver::stack_loop;
use crate::support::raw::{self, Raw};
use crate::support::{Server, random, random_moves};

/// Seconds a call, with a hundred in flight.
fn h2load(server: &Server, path: &str, body: &[u8]) -> f64 {
    const CALLS: u32 = 50_000;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(body).unwrap();
    let mut command = Command::new("h2load");
    command
        .args(["-n", &CALLS.to_string(), "-c", "4", "-m", "25", "-d"])
        .arg(file.path());
    command.args(["-H", "content-type: application/grpc", "-H", "te: trailers"]);
    command.arg(format!("http://{}{path}", server.address));
    let elapsed = seconds(|| {
        command
            .output()
            .expect("h2load, from nghttp2, must be installed")
    });
    elapsed / f64::from(CALLS)
}

pub async fn call(client: &Raw, path: &str, body: &Bytes) -> f64 {
    seconds_of(async { client.call(path, &[], body.clone()).await.unwrap() }).await
}

pub async fn run() {
    let server = Server::start(&[]).await;
    let small = predict_request(20);
    compare(
        ["Predict on 20 numbers, under h2load", "The health check"],
        Target::Speed(0.85),
        7,
        async || h2load(&server, raw::PREDICT, &small),
        async || h2load(&server, raw::HEALTH, &raw::frame(false, &[])),
    )
    .await;
    assert_eq!(server.metric(&["handled_total", "\"OK\""]).await, 700_000.0);

    let client = Raw::connect(&server.address).await;
    let large = predict_request(10_000_000);
    let mut unknown = large.to_vec();
    // The key of `nums` becomes that of field 15.
    unknown[5] = 15 << 3 | 2;
    assert_eq!(
        PredictRequest::decode(&unknown[5..]).unwrap(),
        PredictRequest::default()
    );
    let unknown = unknown.into();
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
        Target::Time(15.0),
        15,
        async || call(&client, raw::REVIEW, &review).await,
        async || seconds(|| stack_loop(&nums)),
    )
    .await;
}
