//! Stalled readers that are evicted for new streams, again and again, against a budget of 256 MiB.

use std::time::{Duration, Instant};

use game_analyzer::proto::TraceRequest;
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random};

const BUDGET_MIB: f64 = 256.0;
const CLIENTS: usize = 60;
const TIME: Duration = Duration::from_secs(20);

pub async fn run() {
    // A response of 1 MiB is most of the first one's memory. The second has many small ones.
    for (len, batch_size) in [(60_000, 60_000), (20_000, 1_000)] {
        let server = Server::start(&[&format!("--memory-budget={BUDGET_MIB}MiB")]).await;
        let body = raw::framed(&TraceRequest {
            nums: random(len),
            batch_size,
            ..Default::default()
        });
        let (start, mut clients) = (Instant::now(), JoinSet::new());
        for _ in 0..CLIENTS {
            let (client, body) = (
                Raw::with_window(&server.address, 16 << 10).await,
                body.clone(),
            );
            // It starts the next stream once one has begun, until its connection is closed.
            clients.spawn(tokio::time::timeout(TIME, async move {
                let mut unread = Vec::new();
                while let Ok(response) = client.send(raw::TRACE, &[], body.clone()).await.await {
                    unread.push(response);
                }
            }));
        }
        clients.join_all().await;
        let (peak, evictions) = (
            server.memory("VmHWM"),
            server.metric(&["evictions_total"]).await,
        );
        println!(
            "Unread traces of {len} numbers, {batch_size} a response: {evictions} evictions in {:.0?}, peak {peak:.0} MiB",
            start.elapsed()
        );
        assert!(evictions > 100.0 && peak <= 1.25 * BUDGET_MIB);
    }
}
