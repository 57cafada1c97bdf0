//! Calls while the machine is busy.

use std::time::{Duration, Instant};

use crate::calls::call;
use crate::measure::{Target, compare};
use crate::peers::Peer;
use crate::requests::predict_request;
use crate::support::Server;
use crate::support::raw::{self, Raw};

/// Of one call a millisecond for three seconds, while a peer plays `role`.
async fn p99(server: &Server, role: &str) -> f64 {
    let _peer = Peer::start(role).await;
    let (client, body) = (Raw::connect(&server.address).await, predict_request(20));
    let (mut times, start) = (Vec::new(), Instant::now());
    while start.elapsed() < Duration::from_secs(3) {
        times.push(call(&client, raw::PREDICT, &body).await);
        std::thread::sleep(Duration::from_millis(1));
    }
    times.sort_by(f64::total_cmp);
    times[times.len() * 99 / 100]
}

pub async fn run() {
    let server = Server::start(&[]).await;
    compare(
        [
            "p99 of small Predicts, during 10-million-number ones",
            "The same, beside one busy core",
        ],
        Target::Time(5.0),
        5,
        async || p99(&server, &format!("large:{}", server.address)).await,
        async || p99(&server, "spin:").await,
    )
    .await;

    // Large work gives way to small calls, and must not starve by it.
    let (client, large) = (
        Raw::connect(&server.address).await,
        predict_request(10_000_000),
    );
    let beside = async |busy_cores| {
        let mut peers = Vec::new();
        for _ in 0..busy_cores {
            peers.push(Peer::start("spin:").await);
        }
        call(&client, raw::PREDICT, &large).await
    };
    let cores = std::thread::available_parallelism().unwrap().get();
    compare(
        [
            "Predict on 10 million numbers, every core busy",
            "The same, on an idle machine",
        ],
        Target::Time(5.0),
        21,
        async || beside(cores).await,
        async || beside(0).await,
    )
    .await;
}
