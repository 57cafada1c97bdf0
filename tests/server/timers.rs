//! The default timeouts and graces, on a paused clock. The service is called without a socket.

use std::time::Duration;

use bytes::Bytes;
use game_analyzer::service::{Analyzer, Builder};
use tokio::time::sleep;
use tonic::body::Body;

use crate::support::paused::{call, paced, read, timed};
use crate::support::raw;
use crate::{framed, trace};

const MIB: usize = 1 << 20;

fn with_budget() -> Builder {
    Analyzer::builder().memory_budget(8 * MIB)
}

/// Declares 5 MiB, and then sends `piece` bytes each second.
fn upload(piece: usize) -> Body {
    let mut pieces = vec![(0, raw::prefix(false, 5 * MIB).into())];
    match piece {
        0 => pieces.push((1_000_000, Bytes::new())),
        _ => pieces.extend(vec![(1_000, vec![0; piece].into()); 5 * MIB / piece]),
    }
    paced(pieces)
}

/// Needs more than an upload or a long trace leaves free.
fn large() -> Body {
    paced(vec![(
        0,
        raw::frame(false, &raw::field(9, &vec![0; 7 * MIB])),
    )])
}

fn long_trace() -> Body {
    paced(vec![(0, framed(&trace(&vec![1; 100_000], 100)))])
}

#[tokio::test(start_paused = true)]
async fn a_silent_upload_is_cut_after_a_minute_or_at_its_deadline() {
    let analyzer = with_budget().build().unwrap();
    for (timeout, reason, seconds) in [("1H", "STALLED", 60), ("45S", "DEADLINE_EXCEEDED", 45)] {
        let ended = timed(&analyzer, raw::PREDICT, timeout, upload(0))
            .await
            .unwrap();
        assert_eq!(ended, (reason.to_owned(), seconds));
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_upload_is_evicted_after_two_seconds() {
    let analyzer = with_budget().build().unwrap();
    let silent = timed(&analyzer, raw::PREDICT, "1H", upload(0));
    let waiting = timed(&analyzer, raw::PREDICT, "1H", large());
    assert_eq!(silent.await.unwrap(), ("STALLED".to_owned(), 2));
    assert_eq!(waiting.await.unwrap(), (String::new(), 2));
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_half_a_minute_for_an_upload_that_makes_progress() {
    let analyzer = with_budget().build().unwrap();
    let _steady = timed(&analyzer, raw::PREDICT, "1H", upload(64 << 10));
    let waiting = timed(&analyzer, raw::PREDICT, "1H", large());
    assert_eq!(waiting.await.unwrap(), ("OVERLOADED".to_owned(), 30));
}

#[tokio::test(start_paused = true)]
async fn a_reader_may_pause_until_its_memory_is_needed() {
    let analyzer = with_budget().build().unwrap();
    let paused = call(&analyzer, raw::TRACE, "99H", long_trace()).await;
    sleep(Duration::from_hours(24)).await;
    assert_eq!(read(paused).await, "");

    let paused = call(&analyzer, raw::TRACE, "99H", long_trace()).await;
    let waiting = timed(&analyzer, raw::PREDICT, "1H", large());
    assert_eq!(waiting.await.unwrap(), (String::new(), 5));
    assert_eq!(read(paused).await, "STALLED");
}

#[tokio::test(start_paused = true)]
async fn a_stall_timeout_cuts_readers_too() {
    let analyzer = with_budget().stall_timeout(Duration::from_secs(10));
    let analyzer = analyzer.build().unwrap();
    for (seconds, reason) in [(9, ""), (11, "STALLED")] {
        let paused = call(&analyzer, raw::TRACE, "1H", long_trace()).await;
        sleep(Duration::from_secs(seconds)).await;
        assert_eq!(read(paused).await, reason);
    }
}
