//! The server fits itself to the system's limits.

use tokio::process::Command;
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{BINARY, Server, soon};
use crate::{framed, predict};

const MIB: f64 = (1 << 20) as f64;

async fn under(ulimit: &str, flags: &[&str]) -> Server {
    let mut command = Command::new("sh");
    let script = format!(r#"ulimit {ulimit} && exec "$0" "$@""#);
    command.args(["-c", &script, BINARY]);
    command.env("TOKIO_WORKER_THREADS", "2");
    Server::spawn(command, flags).await
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_default_budget_fits_a_memory_limit() {
    let heaps = 3 + std::thread::available_parallelism().unwrap().get();
    for ulimit in [
        "-d 131072".to_owned(),
        format!("-v {}", 131_072 + heaps * 65_536),
    ] {
        let server = under(&ulimit, &[]).await;
        let budget = server.metric(&["memory_budget_bytes"]).await;
        assert_eq!(budget, 64.0 * MIB);
        // Together they take twice what is left.
        let body = framed(&crate::trace(&vec![0; 1_000_000], i32::MAX));
        let mut calls = JoinSet::new();
        for _ in 0..10 {
            let client = Raw::connect(&server.address).await;
            let response = client.send(raw::TRACE, &[], body.clone()).await;
            calls.spawn(raw::discard(response));
        }
        for result in soon(calls.join_all()).await {
            result.unwrap();
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_explicit_budget_is_kept_with_a_warning_if_it_does_not_fit() {
    for (mib, warned) in [(64, false), (65, true)] {
        let server = under("-d 131072", &[&format!("--memory-budget={mib}MiB")]).await;
        assert_eq!(server.log().contains("WARN ulimit -d"), warned);
        let budget = server.metric(&["memory_budget_bytes"]).await;
        assert_eq!(budget, f64::from(mib) * MIB);
    }
}

#[tokio::test]
async fn a_low_soft_limit_on_files_is_raised() {
    let server = under("-Sn 32", &[]).await;
    let mut clients = Vec::new();
    for _ in 0..100 {
        let client = Raw::connect(&server.address).await;
        let health = client.call(raw::HEALTH, &[], framed(&predict(&[])));
        soon(health).await.unwrap();
        clients.push(client);
    }
    assert_eq!(server.metric(&["connections_open"]).await, 100.0);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_burst_of_connections_fits_the_backlog() {
    let server = Server::start(&[]).await;
    server.signal("STOP").await;
    let mut sockets = Vec::new();
    for _ in 0..200 {
        let socket = tokio::net::TcpStream::connect(&server.address);
        sockets.push(soon(socket).await.unwrap());
    }
    server.signal("CONT").await;
    server
        .until(&["connections_open"], |open| open == 200.0)
        .await;
}
