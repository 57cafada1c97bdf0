//! The default timeouts of an HTTP/1.1 connection.

use std::time::{Duration, Instant};

use http::Version;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::{Server, http::Http};

/// A little longer than a balancer keeps an idle connection.
const PAUSE: Duration = Duration::from_secs(62);

pub async fn run() {
    let server = Server::start(&[]).await;
    let idle = async {
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        client.get("/healthz").await;
        tokio::time::sleep(PAUSE).await;
        assert_eq!(client.get("/healthz").await.status, 200);
    };
    let slow_head = async {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        let start = Instant::now();
        socket
            .write_all(b"GET /healthz HTTP/1.1\r\n")
            .await
            .unwrap();
        _ = socket.read(&mut [0]).await;
        start.elapsed()
    };
    let ((), closed_after) = tokio::join!(idle, slow_head);
    println!(
        "A connection served after {PAUSE:?} idle, and a slow head was cut after {closed_after:.0?}"
    );
    assert!((29..33).contains(&closed_after.as_secs()));
}
