//! Signals, draining and the grace period.

use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::raw::{self, Raw};
use crate::support::{Server, assert_error, drain, soon};
use crate::{admission::slow_request, connections::PREFACE};
use crate::{framed, long_trace, predict, trace};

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

#[tokio::test]
async fn goaway_waits_for_no_quiet_moment_and_running_calls_go_on() {
    let mut server = Server::start(&["--shutdown-grace=9s"]).await;
    let client = Raw::connect(&server.address).await;
    let (response, mut upload) = client.open(raw::PREDICT, &[]).await;
    server.until(&["started_total"], |calls| calls == 1.0).await;
    server.signal("TERM").await;
    let start = Instant::now();
    assert!(client.goaway().await.is_go_away());
    assert!(start.elapsed() < Duration::from_secs(3));
    upload.send_data(framed(&predict(&[1])), true).unwrap();
    soon(raw::discard(response)).await.unwrap();
    drop((client, upload));
    assert!(server.exit().await.success());
    assert!(!server.log().contains("cutting"));
}

#[tokio::test]
async fn silent_sockets_do_not_hold_up_the_exit() {
    let mut server = Server::start(&["--shutdown-grace=10m"]).await;
    let mut sockets = Vec::new();
    for greeting in [&b""[..], PREFACE] {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(greeting).await.unwrap();
        sockets.push(socket);
    }
    server.client().await.predict(predict(&[1])).await.unwrap();
    server.signal("TERM").await;
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn a_reply_that_is_still_being_read_does_hold_it_up() {
    let mut server = Server::start(&["--shutdown-grace=10m"]).await;
    let client = Raw::with_window(&server.address, 32 << 10).await;
    // One piece, of which a part does not fit the window.
    let body = framed(&trace(&[1_000_000; 1_500], i32::MAX));
    let response = client.send(raw::TRACE, &[], body).await;
    let mut silent = TcpStream::connect(&server.address).await.unwrap();
    server.until(&["handled_total"], |calls| calls == 1.0).await;
    server.signal("TERM").await;
    _ = soon(silent.read_to_end(&mut Vec::new())).await;
    assert!(soon(raw::discard(response)).await.unwrap() > 32 << 10);
    assert!(server.exit().await.success());
}
