//! As many connections as a budget of 256 MiB allows by default, each after an upload.

use std::time::Duration;

use bytes::Bytes;
use http::Version;
use tokio::net::TcpStream;

use crate::support::http::{Http, PROTO, VERSIONS, sized};
use crate::support::{Server, raw};

const BUDGET_MIB: f64 = 256.0;

pub async fn run() {
    for version in VERSIONS {
        fill(version).await;
    }
}

async fn fill(version: Version) {
    let server = Server::start(&[&format!("--memory-budget={BUDGET_MIB}MiB")]).await;
    let idle = server.memory("VmRSS");
    let upload = Bytes::from(raw::field(9, &vec![0; 1 << 20]));
    let mut clients = Vec::new();
    for _ in 0..512 {
        let mut client = Http::connect(&server.address, version).await;
        let reply = client
            .call("Predict", &[PROTO], sized(upload.clone()))
            .await;
        assert_eq!(reply.status, 200);
        clients.push(client);
    }
    let _one_more = TcpStream::connect(&server.address).await.unwrap();
    // Freed memory goes back to the system within a second.
    tokio::time::sleep(Duration::from_secs(2)).await;
    let taken = server.memory("VmRSS") - idle;
    let each = 1024.0 * taken / clients.len() as f64;
    println!(
        "{} connections of {version:?}: {taken:.0} MiB, or {each:.0} KiB each",
        clients.len()
    );
    server.logged("too many connections").await;
    assert!(taken < BUDGET_MIB / 8.0);
}
