//! Readers of 10-million-move traces that never read.

use game_analyzer::proto::TraceRequest;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random};

const READERS: usize = 8;
const NEAR_IDLE_MIB: f64 = 40.0;

pub async fn run() {
    let server = Server::start(&["--stall-timeout=5s"]).await;
    let idle = server.memory("VmRSS");
    let body = raw::framed(&TraceRequest {
        nums: random(10_000_000),
        ..Default::default()
    });
    let mut unread = Vec::new();
    for _ in 0..READERS {
        let client = Raw::connect(&server.address).await;
        unread.push(
            client
                .send(raw::TRACE, &[], body.clone())
                .await
                .await
                .unwrap(),
        );
    }
    let held = server.memory("VmRSS");
    server.idle().await;
    server
        .until(&["handled_total", "Unavailable"], |calls| {
            calls == READERS as f64
        })
        .await;
    let after = server.memory("VmRSS");
    println!(
        "{READERS} stalled readers: {idle:.0} MiB idle, {held:.0} MiB held, {after:.0} MiB after the timeout"
    );
    assert!(after < idle + NEAR_IDLE_MIB);
}
