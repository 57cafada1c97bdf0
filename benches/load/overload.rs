//! 32 clients at once, against a budget of 1 GiB.

use std::collections::BTreeMap;

use bytes::Bytes;
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw, field, frame, gzip};
use crate::support::{Server, reason};

const CLIENTS: usize = 32;
const MAX_PEAK_MIB: f64 = 1280.0;

pub async fn run() {
    let zeros = |len| field(1, &vec![0; len]);
    let played_out = |len| [zeros(len), field(2, &vec![1; len])].concat();
    let largest = frame(false, &zeros(10_000_000));
    let zipped = frame(true, &gzip(&zeros(10_000_000)));
    let attacks: [(&str, &str, Bytes); 12] = [
        ("Predict, 10 million zeros", raw::PREDICT, largest.clone()),
        (
            "Predict, 10 million zeros, gzip",
            raw::PREDICT,
            zipped.clone(),
        ),
        ("Trace, 10 million zeros", raw::TRACE, largest.clone()),
        ("Trace, 10 million zeros, gzip", raw::TRACE, zipped.clone()),
        (
            "Review, 10 million zeros",
            raw::REVIEW,
            frame(false, &played_out(10_000_000)),
        ),
        (
            "Predict, 90 million zeros",
            raw::PREDICT,
            frame(false, &zeros(90_000_000)),
        ),
        (
            "Predict, 90 million zeros, gzip",
            raw::PREDICT,
            frame(true, &gzip(&zeros(90_000_000))),
        ),
        (
            "Solve, 30 million zeros",
            raw::SOLVE,
            largest.repeat(3).into(),
        ),
        (
            "Solve, 200 million zeros, gzip",
            raw::SOLVE,
            zipped.repeat(20).into(),
        ),
        (
            "Export, 10 million zeros",
            raw::EXPORT,
            frame(false, &field(1, &zeros(10_000_000))),
        ),
        (
            "Export, 10,000 reviewed games",
            raw::EXPORT,
            frame(
                false,
                &[field(1, &played_out(1_000)).repeat(10_000), vec![2 << 3, 3]].concat(),
            ),
        ),
        (
            "20 million empty games",
            raw::BATCH_PREDICT,
            frame(false, &field(1, &[]).repeat(20_000_000)),
        ),
    ];
    let server = Server::start(&["--memory-budget=1GiB", "--max-wait=3s"]).await;
    for round in 0..=attacks.len() {
        let mut calls = JoinSet::new();
        for client in 0..CLIENTS {
            // The last round mixes them all.
            let (_, path, body) = attacks
                .get(round)
                .unwrap_or(&attacks[client % attacks.len()])
                .clone();
            let client = Raw::connect(&server.address).await;
            calls.spawn(async move {
                raw::discard(client.send(path, &[("grpc-encoding", "gzip")], body).await).await
            });
        }
        let mut outcomes = BTreeMap::new();
        for result in calls.join_all().await {
            let outcome = result.as_ref().map_or_else(reason, |_| "OK".to_owned());
            assert!(
                ["OK", "OVERLOADED", "REQUEST_TOO_LARGE"].contains(&&*outcome),
                "{result:?}"
            );
            *outcomes.entry(outcome).or_insert(0) += 1;
        }
        let client = Raw::connect(&server.address).await;
        client
            .call(raw::PREDICT, &[], largest.clone())
            .await
            .unwrap();
        server.idle().await;
        let (name, peak) = (
            attacks.get(round).map_or("All mixed", |attack| attack.0),
            server.memory("VmHWM"),
        );
        println!(
            "{name}: {outcomes:?}; peak so far {peak:.0} MiB, now {:.0} MiB",
            server.memory("VmRSS")
        );
        assert!(peak < MAX_PEAK_MIB);
    }
}
