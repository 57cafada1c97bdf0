//! Accepting, limiting and closing connections.

use std::time::{Duration, Instant};

use http::Version;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::Code;

use crate::support::http::Http;
use crate::support::raw::{self, Raw};
use crate::support::{Server, assert_error, soon};
use crate::{framed, long_trace, predict, trace};

pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
/// The header of a PING frame that is no acknowledgement.
const PING: &[u8] = b"\0\0\x08\x06\0\0\0\0\0";

#[tokio::test]
async fn streams_per_connection_are_capped() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    client
        .call(raw::PREDICT, &[], framed(&predict(&[1])))
        .await
        .unwrap();
    assert_eq!(client.0.current_max_send_streams(), 128);
}

#[tokio::test]
async fn silent_peers_are_pinged_and_then_dropped() {
    let server = Server::start(&["--stall-timeout=100ms"]).await;
    let hear = async |greeting: &[u8]| {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(greeting).await.unwrap();
        let mut heard = Vec::new();
        _ = soon(socket.read_to_end(&mut heard)).await;
        heard.windows(PING.len()).any(|window| window == PING)
    };
    let pinged = tokio::join!(hear(b""), hear(&PREFACE[..5]), hear(PREFACE));
    assert_eq!(pinged, (false, false, true));
}

#[tokio::test]
async fn the_metrics_port_drops_silent_peers_too() {
    let server = Server::start(&["--stall-timeout=100ms"]).await;
    let hear = async |request: &str| {
        let mut socket = TcpStream::connect(&server.metrics_address).await.unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut heard = String::new();
        soon(socket.read_to_string(&mut heard)).await.unwrap();
        heard.contains("grpc_server_started_total")
    };
    let request = "GET /metrics HTTP/1.1\r\nhost: localhost\r\n\r\n";
    let answered = tokio::join!(hear(""), hear(&request[..9]), hear(request));
    assert_eq!(answered, (false, false, true));
}

#[tokio::test]
async fn a_client_may_ping_as_often_as_it_likes() {
    let server = Server::start(&[]).await;
    let socket = TcpStream::connect(&server.address).await.unwrap();
    let (sender, mut connection) = h2::client::handshake(socket).await.unwrap();
    let mut pings = connection.ping_pong().unwrap();
    tokio::spawn(connection);
    for _ in 0..20 {
        soon(pings.ping(h2::Ping::opaque())).await.unwrap();
    }
    Raw(sender)
        .call(raw::PREDICT, &[], framed(&predict(&[1])))
        .await
        .unwrap();
}

/// Nagle's algorithm would hold back a reply's later writes for 40 ms.
#[tokio::test]
async fn replies_are_not_delayed() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let body = framed(&trace(&[1; 2_000], 1));
    let mut delayed = 0;
    for _ in 0..40 {
        let response = client.send(raw::TRACE, &[], body.clone()).await;
        let mut first = None;
        raw::read(response, |_| _ = first.get_or_insert_with(Instant::now))
            .await
            .unwrap();
        delayed += usize::from(first.unwrap().elapsed() > Duration::from_millis(35));
    }
    assert!(delayed < 20, "{delayed}");
}

#[cfg(unix)]
#[tokio::test]
async fn running_out_of_file_descriptors_pauses_accepting_and_recovers() {
    let mut command = tokio::process::Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -n 32 && exec "$0" "$@""#,
        crate::support::BINARY,
    ]);
    let server = Server::spawn(command, &[]).await;
    let start = Instant::now();
    let mut sockets = Vec::new();
    for _ in 0..40 {
        sockets.push(TcpStream::connect(&server.address).await.unwrap());
    }
    server.logged("cannot accept a connection").await;
    drop(sockets);
    soon(server.client().await.predict(predict(&[1])))
        .await
        .unwrap();
    let attempts = server.log().matches("cannot accept").count() as u128;
    assert!(
        attempts <= 1 + start.elapsed().as_millis() / 250,
        "{attempts}"
    );
}

#[tokio::test]
async fn cancelling_many_calls_at_once_keeps_the_connection() {
    let server = Server::start(&[]).await;
    let mut socket = TcpStream::connect(&server.address).await.unwrap();
    let mut frames = PREFACE.to_vec();
    for stream in (1..200).step_by(2) {
        // HEADERS for `POST http /`, and then RST_STREAM with CANCEL.
        frames.extend([0, 0, 3, 1, 4, 0, 0, 0, stream, 0x83, 0x86, 0x84]);
        frames.extend([0, 0, 4, 3, 0, 0, 0, 0, stream, 0, 0, 0, 8]);
    }
    socket
        .write_all(&[&frames, PING, b"still on"].concat())
        .await
        .unwrap();
    let mut heard = Vec::new();
    while !heard.windows(8).any(|window| window == b"still on") {
        assert_ne!(
            soon(socket.read_buf(&mut heard)).await.unwrap(),
            0,
            "the server hung up"
        );
    }
}

#[tokio::test]
async fn past_the_limit_only_health_is_served() {
    let server = Server::start(&["--max-connections=2"]).await;
    let (first, _second) = (server.client().await, server.client().await);
    let probe = async || {
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        assert_eq!(client.get("/healthz").await.status, 200);
        let client = Raw::connect(&server.address).await;
        client
            .call(raw::HEALTH, &[], raw::frame(false, &[]))
            .await
            .unwrap();
    };
    probe().await;
    let refusal = server.client().await.predict(predict(&[1])).await;
    assert_error(refusal, Code::Unavailable, "OVERLOADED");
    server.logged("too many connections").await;
    let mut browser = Http::connect(&server.address, Version::HTTP_11).await;
    for page in ["/", "/board/main.js", "/openapi.json"] {
        assert_eq!(
            browser.get(page).await.outcome(),
            "503 unavailable OVERLOADED"
        );
    }

    // These fill the allowance too, and are closed: the oldest at once, and the rest soon.
    let mut silent = Vec::new();
    for _ in 0..530 {
        silent.push(TcpStream::connect(&server.address).await.unwrap());
    }
    probe().await;
    assert!(server.metric(&["connections_refused_total"]).await >= 18.0);
    assert_eq!(server.metric(&["connections_open"]).await, 2.0);
    for mut socket in silent {
        assert_eq!(soon(socket.read(&mut [0])).await.unwrap(), 0);
    }
    (server.until(&["connections_refused_total"], |count| count == 532.0)).await;

    drop(first);
    (server.until(&["connections_open"], |open| open == 1.0)).await;
    server.client().await.predict(predict(&[1])).await.unwrap();
}

#[tokio::test]
async fn connections_of_one_age_are_told_to_go_at_different_times() {
    let server = Server::start(&["--max-connection-age=3s"]).await;
    let ages = (0..40).map(async |_| {
        let start = Instant::now();
        Raw::connect(&server.address).await.goaway().await;
        start.elapsed().as_secs_f64()
    });
    let ages = futures_util::future::join_all(ages).await;
    assert!(ages.iter().all(|&age| age >= 2.7), "{ages:?}");
    assert!(ages.iter().any(|&age| age < 3.0), "{ages:?}");
    assert!(ages.iter().any(|&age| age > 3.1), "{ages:?}");
}

#[tokio::test]
async fn an_old_connection_takes_no_new_call_but_finishes_its_streams() {
    let server = Server::start(&["--max-connection-age=300ms"]).await;
    let client = Raw::connect(&server.address).await;
    let stream = client.send(raw::TRACE, &[], framed(&long_trace(100))).await;
    assert!(client.goaway().await.is_go_away());
    soon(raw::discard(stream)).await.unwrap();
    server
        .until(&["connections_open"], |open| open == 0.0)
        .await;
}
