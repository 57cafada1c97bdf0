//! Stalled readers that are evicted for new calls, again and again, against a budget of 256 MiB.

use std::time::Duration;

use game_analyzer::proto::{ExplainRequest, TraceRequest};
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random};

const BUDGET_MIB: f64 = 256.0;
const CLIENTS: usize = 60;
const TIME: Duration = Duration::from_secs(15);

pub async fn run() {
    // Explain's one response is all of its memory. The trace has many small ones.
    let explain = raw::framed(&ExplainRequest {
        nums: Vec::from_iter(random(500).iter().map(|it| it << 32)),
    });
    let trace = raw::framed(&TraceRequest {
        nums: random(20_000),
        batch_size: 1_000,
        ..Default::default()
    });
    for (path, body) in [(raw::EXPLAIN, explain), (raw::TRACE, trace)] {
        let server = Server::start(&[&format!("--memory-budget={BUDGET_MIB}MiB")]).await;
        let mut clients = JoinSet::new();
        for _ in 0..CLIENTS {
            let client = Raw::with_window(&server.address, 16 << 10).await;
            let body = body.clone();
            // It starts the next call once a reply has begun, until its connection is closed.
            clients.spawn(tokio::time::timeout(TIME, async move {
                let mut unread = Vec::new();
                while let Ok(response) = client.send(path, &[], body.clone()).await.await {
                    unread.push(response);
                }
            }));
        }
        clients.join_all().await;
        let evictions = server.metric(&["evictions_total"]).await;
        let peak = server.memory("VmHWM");
        println!("Unread replies of {path}: {evictions} evictions, peak {peak:.0} MiB");
        assert!(evictions > 100.0 && peak <= 1.25 * BUDGET_MIB);
    }
}
