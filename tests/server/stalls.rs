//! The stall timeout cuts callers that stop, and never those that are only slow.

use std::time::{Duration, Instant};

use tonic::Code;

use crate::support::raw::{self, Raw};
use crate::support::{Server, assert_error, drain, random, soon};
use crate::{framed, long_trace, predict, trace};

const STALL: Duration = Duration::from_secs(1);

async fn server() -> Server {
    Server::start(&["--stall-timeout=1s"]).await
}

#[tokio::test]
async fn a_stalled_reader_loses_its_memory_and_is_told_why() {
    let server = server().await;
    let stream = server.client().await.trace(long_trace(100)).await.unwrap();
    server.idle().await;
    let (responses, end) = drain(stream.into_inner()).await;
    assert_error(end, Code::Unavailable, "STALLED");
    assert!(responses.last().unwrap().remaining_move_count > 0);
}

#[tokio::test]
async fn a_reader_that_stalls_within_a_large_message_is_reset() {
    let server = server().await;
    let client = Raw::with_window(&server.address, 1 << 16).await;
    let response = client
        .send(raw::TRACE, &[], framed(&long_trace(i32::MAX)))
        .await;
    server.logged("no progress").await;
    server.idle().await;
    // The reset follows once the server has stopped waiting for the message to finish.
    tokio::time::sleep(2 * STALL).await;
    assert_error(raw::discard(response).await, Code::Unknown, "");
}

#[tokio::test]
async fn a_stalled_upload_is_refused() {
    let server = server().await;
    let client = Raw::connect(&server.address).await;
    let whole = framed(&predict(&[1, 5, 2]));
    let mut calls = Vec::new();
    for (path, sent) in [
        (raw::PREDICT, 0),
        (raw::PREDICT, 7),
        (raw::PREDICT, whole.len()),
        (raw::HEALTH, 2),
    ] {
        let (response, mut upload) = client.open(path, &[]).await;
        upload.send_data(whole.slice(..sent), false).unwrap();
        calls.push((response, upload));
    }
    for (response, _upload) in calls {
        assert_error(
            soon(raw::discard(response)).await,
            Code::Unavailable,
            "STALLED",
        );
    }
    server.idle().await;
}

#[tokio::test]
async fn slow_callers_that_keep_going_are_never_cut() {
    let server = server().await;
    let client = Raw::with_window(&server.address, 1 << 16).await;
    let start = Instant::now();
    let (response, mut upload) = client.open(raw::TRACE, &[]).await;
    // Its one response takes longer to read than the stall timeout.
    let body = framed(&trace(&random(30_000), i32::MAX));
    let mut pace = tokio::time::interval(STALL / 20);
    for part in body.chunks(body.len() / 30) {
        pace.tick().await;
        upload.send_data(part.to_vec().into(), false).unwrap();
    }
    upload.send_data(Default::default(), true).unwrap();
    raw::read_paced(response, |_| tokio::time::sleep(STALL / 20))
        .await
        .unwrap();
    assert!(start.elapsed() > 3 * STALL);
}
