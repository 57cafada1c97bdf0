//! Deadlines and cancellation stop the work and free its memory.

use std::time::Instant;

use tonic::Code;

use crate::admission::slow_request;
use crate::support::raw::{self, Raw};
use crate::support::{BUDGET_USED, Server, assert_error, random, soon};
use crate::{framed, long_trace};

#[tokio::test]
async fn a_deadline_holds_during_the_upload_and_the_solve() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let timeout = [("grpc-timeout", "100m")];
    let (response, _upload) = client.open(raw::PREDICT, &timeout).await;
    assert_error(
        soon(raw::discard(response)).await,
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
    );
    let result = client
        .call(raw::PREDICT, &timeout, framed(&slow_request()))
        .await;
    assert_error(result, Code::DeadlineExceeded, "DEADLINE_EXCEEDED");
    server.idle().await;
}

#[tokio::test]
async fn a_deadline_holds_through_a_stream_that_nobody_reads() {
    let server = Server::start(&[]).await;
    let client = Raw::with_window(&server.address, 1 << 16).await;
    let request = crate::trace(&random(30_000), 100);
    let response = client
        .send(raw::TRACE, &[("grpc-timeout", "2S")], framed(&request))
        .await;
    server
        .until(&["handled_total", "DeadlineExceeded"], |calls| calls == 1.0)
        .await;
    server.idle().await;
    let mut received = 0;
    let result = raw::read(response, |data| received += data.len()).await;
    assert_error(result, Code::DeadlineExceeded, "DEADLINE_EXCEEDED");
    assert!(received > 0);
}

#[tokio::test]
async fn cancelling_stops_solving_and_inflating() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let mut short = slow_request();
    short.nums.truncate(2_000);
    let nothing = |members| raw::frame(true, &raw::gzip(&[]).repeat(members));
    let gzip = [("grpc-encoding", "gzip")];
    // The second of each pair is a hundred times the work of the first.
    for (short, long, held) in [
        (framed(&short), framed(&slow_request()), 16 * 20_000),
        (
            nothing(5_000),
            nothing(500_000),
            nothing(500_000).len() + (256 << 10),
        ),
    ] {
        let start = Instant::now();
        client.call(raw::PREDICT, &gzip, short).await.unwrap();
        let hundredth = start.elapsed();

        let response = client.send(raw::PREDICT, &gzip, long).await;
        server
            .until(&[BUDGET_USED], |used| used > held as f64)
            .await;
        let start = Instant::now();
        drop(response);
        server.idle().await;
        assert!(start.elapsed() < 25 * hundredth);
    }
}

#[tokio::test]
async fn a_vanished_client_frees_its_stream_and_its_upload() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let stream = client
        .send(raw::TRACE, &[], framed(&long_trace(1)))
        .await
        .await
        .unwrap();
    let (response, mut upload) = client.open(raw::PREDICT, &[]).await;
    upload
        .send_data(raw::prefix(false, 50 << 20).into(), false)
        .unwrap();
    server
        .until(&[BUDGET_USED], |used| used > f64::from(50 << 20))
        .await;
    drop((stream, response, upload, client));
    server.idle().await;
    server
        .until(&["handled_total", "Canceled"], |calls| calls == 2.0)
        .await;
}
