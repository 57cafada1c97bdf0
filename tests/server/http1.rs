//! HTTP/1.1 connections, which have no pings. A silence may last twice the stall timeout, and 2 s.

use std::time::{Duration, Instant};

use http::Version;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::interval;

use crate::support::http::{Http, JSON, PROTO, PROTO_STREAM, Reply, sized};
use crate::support::raw::{self, framed};
use crate::support::{Server, random, soon};
use crate::trace;

#[tokio::test]
async fn slow_headers_and_idle_connections_are_closed() {
    let server = Server::start(&["--stall-timeout=100ms"]).await;
    let trickle = async |start: &str, again: &str| {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        let ((mut reader, mut writer), mut heard) = (socket.split(), Vec::new());
        writer.write_all(start.as_bytes()).await.unwrap();
        let mut ticks = interval(Duration::from_millis(100));
        let write = async {
            while writer.write_all(again.as_bytes()).await.is_ok() {
                ticks.tick().await;
            }
        };
        tokio::select! { () = write => {}, _ = reader.read_to_end(&mut heard) => {} }
        String::from_utf8(heard).unwrap().matches("200 OK").count()
    };
    let whole = "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";
    let (begun, slow) = (&whole[..whole.len() - 2], "x-slow: 1\r\n");
    let second = format!("{whole}{begun}");
    // hyper's own limit, of 30 s, would fail this.
    let all = async {
        tokio::join!(
            trickle(begun, slow),
            trickle(&second, slow),
            trickle(whole, "")
        )
    };
    let answers = tokio::time::timeout(Duration::from_secs(20), all).await;
    assert_eq!(answers, Ok((0, 1, 1)));
}

#[tokio::test]
async fn the_idle_timeout_is_for_the_time_between_requests_and_not_for_a_head() {
    let server = Server::start(&["--stall-timeout=100ms", "--idle-timeout=5s"]).await;
    let whole = "GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";
    let refused = "POST /a/b HTTP/1.1\r\nhost: localhost\r\ncontent-length: 2\r\n\r\n";
    let seconds_open = async |first: &str, after_reply: &str| {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(first.as_bytes()).await.unwrap();
        assert_ne!(socket.read(&mut [0; 1024]).await.unwrap(), 0);
        let start = Instant::now();
        socket.write_all(after_reply.as_bytes()).await.unwrap();
        _ = soon(socket.read_to_end(&mut Vec::new())).await;
        start.elapsed().as_secs_f64()
    };
    let (idle, late_body, slow_head) = tokio::join!(
        seconds_open(whole, ""),
        seconds_open(refused, "{}"),
        seconds_open(whole, "GET /he"),
    );
    assert!(
        idle > 4.5 && late_body > 4.5 && slow_head < 4.0,
        "{idle} {late_body} {slow_head}"
    );
}

#[tokio::test]
async fn a_head_may_take_16_kib_and_a_refused_body_is_no_head() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let (cookie, body) = ("c".repeat(16_000), vec![b' '; 200_000]);
    for (method, status) in [("Predict", 400), ("Absent", 404), ("Predict", 400)] {
        let reply = client
            .call(method, &[JSON, ("cookie", &cookie)], sized(body.clone()))
            .await;
        assert_eq!(reply.status, status);
    }
    let mut socket = TcpStream::connect(&server.address).await.unwrap();
    let head = format!("GET / HTTP/1.1\r\ncookie: {}", cookie.repeat(4));
    socket.write_all(head.as_bytes()).await.unwrap();
    let mut heard = [0; 12];
    soon(socket.read_exact(&mut heard)).await.unwrap();
    assert_eq!(&heard, b"HTTP/1.1 431");
}

#[tokio::test]
async fn a_long_and_slow_download_is_no_silence() {
    let server = Server::start(&["--stall-timeout=1s"]).await;
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(64 << 10).unwrap();
    let mut socket = socket
        .connect(server.address.parse().unwrap())
        .await
        .unwrap();
    let body = framed(&trace(&random(200_000), 1_000));
    let (path, len) = (raw::TRACE, body.len());
    let head = format!(
        "POST {path} HTTP/1.1\r\ncontent-type: {}\r\ncontent-length: {len}\r\n\r\n",
        PROTO_STREAM.1
    );
    socket
        .write_all(&[head.as_bytes(), &body].concat())
        .await
        .unwrap();
    // For longer than this server's silence of 4 s, at a pace that a full send buffer would hide.
    let (mut heard, mut ticks) = (vec![0; 3 << 20], interval(Duration::from_millis(50)));
    for piece in heard.chunks_mut(32 << 10) {
        ticks.tick().await;
        soon(socket.read_exact(piece)).await.unwrap();
    }
    while !heard.ends_with(b"\r\n0\r\n\r\n") {
        assert_ne!(soon(socket.read_buf(&mut heard)).await.unwrap(), 0);
    }
    assert!(heard.ends_with(b"\x02\0\0\0\x02{}\r\n0\r\n\r\n"));
}

#[tokio::test]
async fn a_call_that_waits_is_no_silence() {
    let server = Server::start(&["--stall-timeout=500ms", "--memory-budget=8MiB"]).await;
    // The holder trickles its upload, and is too fast to be evicted.
    let holder = raw::Raw::connect(&server.address).await;
    let (_response, mut upload) = holder.open(raw::PREDICT, &[]).await;
    upload
        .send_data(raw::prefix(false, 7 << 20).into(), false)
        .unwrap();
    server
        .until(&[crate::support::BUDGET_USED], |used| used > 7e6)
        .await;
    let hold = async {
        let mut ticks = interval(Duration::from_millis(50));
        for _ in 0..70 {
            ticks.tick().await;
            upload.send_data(vec![0; 32 << 10].into(), false).unwrap();
        }
        upload.send_reset(h2::Reason::CANCEL);
    };
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let body = sized(raw::field(9, &vec![0; 2 << 20]));
    let (reply, ()) = tokio::join!(client.call("Predict", &[PROTO], body), hold);
    assert_eq!(reply.status, 200);
    assert!(server.metric(&["wait_seconds_total", "memory"]).await > 3.0);
}

#[tokio::test]
async fn a_caller_that_hangs_up_cancels_its_call() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let body = sized(framed(&trace(&random(1_000_000), 1)));
    let response = client
        .start(("POST", raw::TRACE), &[PROTO_STREAM], body)
        .await;
    drop((response.unwrap(), client));
    server
        .until(&["handled_total", "Canceled"], |count| count == 1.0)
        .await;
    server.idle().await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_drain_finishes_a_download_and_does_not_wait_for_the_idle() {
    let mut server = Server::start(&["--shutdown-grace=60s"]).await;
    let connect = async || Http::connect(&server.address, Version::HTTP_11).await;
    let (mut idle, mut busy) = (connect().await, connect().await);
    assert_eq!(idle.call("Predict", &[JSON], sized("{}")).await.status, 200);
    let body = sized(framed(&trace(&random(500_000), 1_000)));
    let response = busy
        .start(("POST", raw::TRACE), &[PROTO_STREAM], body)
        .await;
    server.signal("TERM").await;
    server.logged("draining").await;
    let health = idle.get("/healthz").await;
    assert_eq!((health.status, &*health.body), (503, &b"NOT_SERVING\n"[..]));
    assert_eq!(
        Reply::read(response.unwrap()).await.unwrap().outcome(),
        "200 ok OK"
    );
    assert!(server.exit().await.success());
}
