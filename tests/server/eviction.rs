//! Slow clients keep their memory until another call needs it.

use std::time::Duration;

use tokio::{task::JoinSet, time::interval};
use tonic::Code;

use crate::support::raw::{self, Raw};
use crate::support::uploads::Uploads;
use crate::support::{BUDGET_USED, Server, assert_error, raw_part, soon};
use crate::{framed, long_trace, predict, trace};

const MIB: usize = 1 << 20;
const EVICTIONS: &[&str] = &["evictions_total"];
const QUEUED: &[&str] = &["queued_reply_bytes"];

#[tokio::test]
async fn trickling_uploads_delay_no_small_call_and_yield_to_a_large_one() {
    let server = Server::start(&["--memory-budget=16MiB", "--max-numbers=200000"]).await;
    let (hog, mut uploads) = (Raw::connect(&server.address).await, Uploads::default());
    for (count, len) in [(8, 3 * MIB), (50, 100_000), (60, 1_000)] {
        for _ in 0..count {
            uploads.add(&hog, &[], len, 1).await;
        }
    }
    server
        .until(&["started_total"], |calls| calls == 118.0)
        .await;
    let mut client = server.client().await;
    let waits = server.metric(&["waits_total"]).await;
    client.predict(predict(&[1, 5, 233, 7])).await.unwrap();
    assert_eq!(server.metric(&["waits_total"]).await, waits);

    let large = predict(&vec![i64::from(u32::MAX); 200_000]);
    soon(client.predict(large)).await.unwrap();
    let evicted = uploads.0.join_next().await.unwrap().unwrap();
    assert_error(evicted, Code::Unavailable, "STALLED");
    assert!(server.metric(EVICTIONS).await >= 1.0);
}

#[tokio::test]
async fn a_solve_that_goes_on_slowly_is_evicted() {
    let server = Server::start(&["--memory-budget=16MiB"]).await;
    let (hog, mut solves) = (Raw::connect(&server.address).await, JoinSet::new());
    let (sorted, more) = (
        framed(&raw_part(&[0; 100_000])),
        framed(&raw_part(&[0; 1_000])),
    );
    for _ in 0..3 {
        let (response, mut upload) = hog.open(raw::SOLVE, &[]).await;
        upload.send_data(sorted.clone(), false).unwrap();
        let (more, mut pace) = (more.clone(), interval(Duration::from_secs(1)));
        solves.spawn(async move {
            let _response = response;
            loop {
                pace.tick().await;
                _ = upload.send_data(more.clone(), false);
            }
        });
    }
    server.until(&[BUDGET_USED], |used| used > 6e6).await;
    let large = predict(&vec![0; 700_000]);
    soon(server.client().await.predict(large)).await.unwrap();
    assert!(server.metric(EVICTIONS).await >= 1.0);
}

#[tokio::test]
async fn only_the_longest_stalled_reader_is_cut_and_only_for_a_waiting_call() {
    let server = Server::start(&["--memory-budget=16MiB"]).await;
    let mut streams = Vec::new();
    for _ in 0..2 {
        let client = Raw::with_window(&server.address, 1 << 16).await;
        let used = server.metric(&[BUDGET_USED]).await;
        streams.push(client.send(raw::TRACE, &[], framed(&long_trace(100))).await);
        // Its reply has begun once it holds more than its request, and less than its solving.
        let holds = |now| (1.6e6..1.8e6).contains(&(now - used));
        server.until(&[BUDGET_USED], holds).await;
    }
    // The readers hold 1.7 MB each, and this needs 12.8 of the 15.7.
    let large = predict(&vec![0; 750_000]);
    soon(server.client().await.predict(large)).await.unwrap();
    assert_eq!(server.metric(EVICTIONS).await, 1.0);
    raw::discard(streams.pop().unwrap()).await.unwrap();
    let end = raw::discard(streams.pop().unwrap()).await;
    assert_error(end, Code::Unavailable, "STALLED");
    server.until(QUEUED, |queued| queued == 0.0).await;
}

#[tokio::test]
async fn the_unread_ends_of_replies_count_and_cost_their_connection_if_needed() {
    let server = Server::start(&["--memory-budget=8MiB"]).await;
    let hog = Raw::with_window(&server.address, 1).await;
    // Each reply is one piece, so the call ends as soon as that is queued.
    let body = framed(&trace(&[1_000_000; 1_500], i32::MAX));
    let mut unread = Vec::new();
    for _ in 0..120 {
        unread.push(hog.send(raw::TRACE, &[], body.clone()).await.await.unwrap());
    }
    server.idle().await;
    assert!(server.metric(QUEUED).await > (4 * MIB) as f64);

    let large = predict(&vec![0; 300_000]);
    soon(server.client().await.predict(large)).await.unwrap();
    server.logged("unread replies").await;
    server.until(QUEUED, |queued| queued == 0.0).await;
}
