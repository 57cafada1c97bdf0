//! New clients of the package arrive at a server that has no connection free until 2 s later.

use std::time::{Duration, Instant};

use game_analyzer::client::Client;
use tokio::task::JoinSet;

use crate::support::{Server, raw::Raw};

const LIMIT: usize = 256;
const ARRIVALS: usize = 150;

pub async fn run() {
    let server = Server::start(&[&format!("--max-connections={LIMIT}")]).await;
    let mut idle = Vec::new();
    for _ in 0..LIMIT {
        idle.push(Raw::connect(&server.address).await);
    }
    (server.until(&["connections_open"], |open| open == LIMIT as f64)).await;
    let (start, mut calls) = (Instant::now(), JoinSet::new());
    for _ in 0..ARRIVALS {
        let address = server.address.clone();
        calls.spawn(async move {
            Client::connect(&address)
                .await?
                .predict(vec![1, 5, 2])
                .await
        });
    }
    tokio::time::sleep(Duration::from_secs(2)).await;
    drop(idle);
    let failures = Vec::from_iter(calls.join_all().await.into_iter().filter_map(Result::err));
    let (served, time) = (ARRIVALS - failures.len(), start.elapsed());
    println!("{served} of {ARRIVALS} new clients were served, within {time:.1?}");
    assert!(failures.is_empty(), "{:?}", failures[0]);
}
