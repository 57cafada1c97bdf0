//! Thousands of small traces that are read late, and then large ones, against the default budget.

use std::time::Duration;

use game_analyzer::proto::TraceRequest;
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random, reason, soon};

const BUDGET_MIB: f64 = 2048.0;
const CONNECTIONS: usize = 50;
const STREAMS: usize = 80;
const NEAR_IDLE_MIB: f64 = 64.0;

pub async fn run() {
    let server = Server::start(&[&format!("--memory-budget={BUDGET_MIB}MiB")]).await;
    let idle = server.memory("VmRSS");
    // They stay open, as a client's channels do.
    let mut clients = Vec::new();
    for _ in 0..CONNECTIONS {
        clients.push(Raw::with_window(&server.address, 65_535).await);
    }

    for response in small_traces(&clients).await {
        raw::discard(response).await.unwrap();
    }
    let (held, after) = (server.memory("VmHWM"), settled(&server, idle).await);
    println!("4,000 late readers: {idle:.0} MiB idle, {held:.0} MiB held, {after:.0} MiB after");

    let unread = small_traces(&clients).await;
    large_traces(&server).await;
    let mut cut = 0;
    for response in unread {
        if let Err(status) = raw::discard(response).await {
            assert!(["STALLED", ""].contains(&&*reason(&status)), "{status:?}");
            cut += 1;
        }
    }
    large_traces(&server).await;
    let (peak, after) = (server.memory("VmHWM"), settled(&server, idle).await);
    println!(
        "Eight sorted traces beside 4,000 more, of which {cut} were cut, and eight after: peak {:.2}× the budget, {after:.0} MiB after",
        peak / BUDGET_MIB
    );
    assert!(peak < 1.25 * BUDGET_MIB);
}

/// Returns once all have had time to fill their windows.
async fn small_traces(clients: &[Raw]) -> Vec<h2::client::ResponseFuture> {
    let body = raw::framed(&TraceRequest {
        nums: random(15_000),
        ..Default::default()
    });
    let mut responses = Vec::new();
    for client in clients {
        for _ in 0..STREAMS {
            responses.push(client.send(raw::TRACE, &[], body.clone()).await);
        }
    }
    tokio::time::sleep(Duration::from_secs(5)).await;
    responses
}

async fn large_traces(server: &Server) {
    let body = raw::framed(&TraceRequest {
        nums: Vec::from_iter(0..10_000_000),
        batch_size: 1_024,
        ..Default::default()
    });
    let mut calls = JoinSet::new();
    for _ in 0..8 {
        let client = Raw::connect(&server.address).await;
        calls.spawn(raw::discard(
            client.send(raw::TRACE, &[], body.clone()).await,
        ));
    }
    for result in calls.join_all().await {
        result.unwrap();
    }
}

async fn settled(server: &Server, idle: f64) -> f64 {
    server.idle().await;
    let mut looks = tokio::time::interval(Duration::from_millis(100));
    soon(async {
        while server.memory("VmRSS") > idle + NEAR_IDLE_MIB {
            looks.tick().await;
        }
    })
    .await;
    server.memory("VmRSS")
}
