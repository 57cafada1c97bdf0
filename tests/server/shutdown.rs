//! Signals, draining and the grace period.

use std::time::{Duration, Instant};

use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::admission::slow_request;
use crate::support::raw::{self, Raw};
use crate::support::{Server, assert_error, drain, soon};
use crate::{framed, long_trace};

#[tokio::test]
async fn health_turns_and_running_calls_finish() {
    for signal in ["TERM", "INT"] {
        // Far longer than the test may take: neither Watch nor idle connections hold the exit up.
        let mut server = Server::start(&["--shutdown-grace=10m"]).await;
        let mut health = HealthClient::new(server.channel().await);
        let mut watch = health
            .watch(HealthCheckRequest::default())
            .await
            .unwrap()
            .into_inner();
        assert_eq!(
            watch.message().await.unwrap().unwrap().status(),
            ServingStatus::Serving
        );
        let stream = server
            .client()
            .await
            .trace(long_trace(1_000))
            .await
            .unwrap();

        server.signal(signal).await;
        assert_eq!(
            soon(watch.message()).await.unwrap().unwrap().status(),
            ServingStatus::NotServing
        );
        server.logged("draining").await;
        let service = "gameanalyzer.v1.GameAnalyzer".to_owned();
        let probe = HealthClient::new(server.channel().await)
            .check(HealthCheckRequest { service })
            .await;
        assert_eq!(probe.unwrap().get_ref().status(), ServingStatus::NotServing);

        let (responses, end) = drain(stream.into_inner()).await;
        assert_eq!((responses.len(), end.is_ok()), (200, true));
        assert!(server.exit().await.success());
    }
}

#[tokio::test]
async fn the_exit_comes_within_the_grace_period_whatever_clients_do() {
    let mut server = Server::start(&["--shutdown-grace=3s"]).await;
    let client = Raw::connect(&server.address).await;
    let _silent = TcpStream::connect(&server.address).await.unwrap();
    let _unread = client
        .send(raw::TRACE, &[], framed(&long_trace(1)))
        .await
        .await
        .unwrap();
    let _solving = client
        .send(raw::PREDICT, &[], framed(&slow_request()))
        .await;
    let (uploading, _upload) = client.open(raw::PREDICT, &[]).await;
    server.until(&["started_total"], |calls| calls == 3.0).await;

    server.signal("TERM").await;
    let start = Instant::now();
    assert_error(
        soon(raw::discard(uploading)).await,
        Code::Unavailable,
        "SHUTTING_DOWN",
    );
    assert!(server.exit().await.success());
    // The slack is for a busy test machine.
    assert!(start.elapsed() < Duration::from_secs(4));
}

#[tokio::test]
async fn a_second_signal_exits_at_once() {
    let mut server = Server::start(&["--shutdown-grace=10m"]).await;
    let _unread = server.client().await.trace(long_trace(1)).await.unwrap();
    server.signal("TERM").await;
    server.logged("draining").await;
    server.signal("INT").await;
    assert!(server.exit().await.success());
}
