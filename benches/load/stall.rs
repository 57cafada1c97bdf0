//! Readers of 10-million-move traces that never read, over gRPC and as plain streams.

use bytes::Bytes;
use game_analyzer::proto::TraceRequest;

use crate::support::http::{EVENTS, Http, JSON, LINES, TABLE, VERSIONS, sized};
use crate::support::raw::{self, Raw};
use crate::support::{Server, random};

const GRPC_READERS: usize = 8;
const NEAR_IDLE_MIB: f64 = 40.0;

pub async fn run() {
    let server = Server::start(&["--stall-timeout=5s"]).await;
    let idle = server.memory("VmRSS");
    let body = raw::framed(&TraceRequest {
        nums: random(10_000_000),
        ..Default::default()
    });
    let mut unread = Vec::new();
    for _ in 0..GRPC_READERS {
        let client = Raw::connect(&server.address).await;
        unread.push(
            client
                .send(raw::TRACE, &[], body.clone())
                .await
                .await
                .unwrap(),
        );
    }
    let game = format!(r#"{{"nums": [{}1]}}"#, "1,".repeat(9_999_999));
    let games = Bytes::from(format!(r#"{{"games": [{game}]}}"#));
    let game = Bytes::from(game);
    let mut plain = Vec::new();
    for (path, form, text) in [
        (raw::TRACE, LINES, &game),
        (raw::TRACE, EVENTS, &game),
        (raw::EXPORT, TABLE, &games),
    ] {
        for version in VERSIONS {
            let mut client = Http::connect(&server.address, version).await;
            let response = client
                .start(("POST", path), &[JSON, form], sized(text.clone()))
                .await;
            plain.push(response.unwrap());
        }
    }
    assert!(plain.iter().all(|response| response.status() == 200));
    let readers = unread.len() + plain.len();
    let held = server.memory("VmRSS");
    server.idle().await;
    server
        .until(&["handled_total", "Unavailable"], |calls| {
            calls == readers as f64
        })
        .await;
    let after = server.memory("VmRSS");
    println!(
        "{readers} stalled readers: {idle:.0} MiB idle, {held:.0} MiB held, {after:.0} MiB after the timeout"
    );
    assert!(after < idle + NEAR_IDLE_MIB);
}
