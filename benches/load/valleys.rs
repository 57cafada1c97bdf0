//! Calls beside Solves of sorted numbers, whose memory grows with their upload.

use std::time::{Duration, Instant};

use bytes::Bytes;
use game_analyzer::proto::{PredictRequest, TraceRequest};
use tokio::task::JoinSet;
use tokio::time::{interval, sleep};

use crate::support::raw::{self, Raw};
use crate::support::{BUDGET_USED, Server, random, raw_part, reason};

const PART: usize = 100_000;

fn sorted(len: i64) -> Bytes {
    let nums = Vec::from_iter(0..len);
    let parts = nums.chunks(PART).map(|it| raw::framed(&raw_part(it)));
    Vec::from_iter(parts).concat().into()
}

fn predict(len: usize) -> Bytes {
    raw::framed(&PredictRequest {
        nums: random(len),
        ..Default::default()
    })
}

/// Eleven callers each upload 10 million numbers, and then 10,000 a second. Gives the server and
/// the Trace of 10 million that has no room beside them, which tells when its reply began.
async fn beside_slow_solves() -> (Server, JoinSet<Duration>) {
    let (server, mut calls) = (Server::start(&[]).await, JoinSet::new());
    let (first, more) = (sorted(10_000_000), raw_part(&[1 << 24; 10_000]));
    let trace = raw::framed(&TraceRequest {
        nums: random(10_000_000),
        batch_size: 1_024,
        ..Default::default()
    });
    for _ in 0..11 {
        let client = Raw::connect(&server.address).await;
        let (response, mut upload) = client.open(raw::SOLVE, &[]).await;
        upload.send_data(first.clone(), false).unwrap();
        let (more, mut pace) = (raw::framed(&more), interval(Duration::from_secs(1)));
        calls.spawn(async move {
            let _response = response;
            loop {
                pace.tick().await;
                _ = upload.send_data(more.clone(), false);
            }
        });
    }
    server
        .until(&[BUDGET_USED], |used| used > 11.0 * 162e6)
        .await;
    let (client, start) = (Raw::connect(&server.address).await, Instant::now());
    calls.spawn(async move {
        let result = raw::discard(client.send(raw::TRACE, &[], trace).await).await;
        result.expect("the Trace is served");
        start.elapsed()
    });
    (server, calls)
}

pub async fn slow() {
    let (server, mut calls) = beside_slow_solves().await;
    let time = calls.join_next().await.unwrap().unwrap();
    let evictions = server.metric(&["evictions_total"]).await;
    println!("Beside eleven slow Solves, a Trace took {time:.1?}, and {evictions} were evicted");
    assert!(time < Duration::from_secs(10) && (1.0..=2.0).contains(&evictions));
}

pub async fn passing() {
    let (server, mut calls) = beside_slow_solves().await;
    let (client, body) = (Raw::connect(&server.address).await, predict(300_000));
    server
        .until(&["calls_waiting", "memory"], |it| it > 0.0)
        .await;
    let (mut slowest, mut count) = (Duration::ZERO, 0);
    let time = loop {
        let start = Instant::now();
        client.call(raw::PREDICT, &[], body.clone()).await.unwrap();
        (slowest, count) = (slowest.max(start.elapsed()), count + 1);
        assert!(
            slowest < Duration::from_secs(1),
            "a Predict took {slowest:?}"
        );
        if let Some(time) = calls.try_join_next() {
            break time.unwrap();
        }
    };
    println!("The slowest of {count} Predicts took {slowest:.1?}, beside a Trace of {time:.1?}");
    assert!(time < Duration::from_secs(10));
}

/// Three rounds of four Solves that each outgrow the budget. Each pauses as OVERLOADED asks.
pub async fn oversized() {
    let server = Server::start(&["--memory-budget=256MiB"]).await;
    let (solve, address) = (sorted(16_000_000), server.address.clone());
    let solves = tokio::spawn(async move {
        let mut retries = Vec::new();
        for _ in 0..3 {
            let mut round = JoinSet::new();
            for _ in 0..4 {
                let client = Raw::connect(&address).await;
                round.spawn(retries_until_too_large(client, solve.clone()));
            }
            retries.extend(round.join_all().await);
        }
        retries
    });
    let (client, body) = (Raw::connect(&server.address).await, predict(3_000_000));
    let mut served = 0;
    while served < 100 || !solves.is_finished() {
        let result = client.call(raw::PREDICT, &[], body.clone()).await;
        result.expect("a neighbour is served");
        served += 1;
    }
    let retries = solves.await.unwrap();
    println!(
        "{served} Predicts were served beside oversized Solves, which retried {retries:?} times"
    );
}

async fn retries_until_too_large(client: Raw, body: Bytes) -> usize {
    // Of those that collide, one goes on. So the last of four needs three retries.
    for retries in 0..4 {
        let status = client
            .call(raw::SOLVE, &[], body.clone())
            .await
            .unwrap_err();
        match &*reason(&status) {
            "REQUEST_TOO_LARGE" => return retries,
            "OVERLOADED" => sleep(Duration::from_secs(1)).await,
            _ => panic!("{status:?}"),
        }
    }
    panic!("a Solve is not told that it is too large");
}
