//! The default timeouts and graces, on a paused clock. The service is called without a socket.

use std::time::Duration;

use bytes::Bytes;
use game_analyzer::service::{Analyzer, Builder};
use tokio::time::sleep;
use tonic::body::Body;

use crate::support::paused::{call, paced, read, timed};
use crate::support::{random, raw, raw_part};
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
async fn a_silent_upload_is_evicted_after_three_seconds() {
    let analyzer = with_budget().build().unwrap();
    let silent = timed(&analyzer, raw::PREDICT, "1H", upload(0));
    let waiting = timed(&analyzer, raw::PREDICT, "1H", large());
    assert_eq!(silent.await.unwrap(), ("STALLED".to_owned(), 3));
    assert_eq!(waiting.await.unwrap(), (String::new(), 3));
}

#[tokio::test(start_paused = true)]
async fn an_upload_is_evicted_only_once_it_is_three_seconds_behind() {
    // It keeps up at a tenth of its memory a second.
    for (piece, evicted, seconds) in [(512 << 10, false, 10), (256 << 10, true, 5)] {
        let analyzer = with_budget().build().unwrap();
        let slow = timed(&analyzer, raw::PREDICT, "1H", upload(piece));
        let waiting = timed(&analyzer, raw::PREDICT, "1H", large());
        assert_eq!(waiting.await.unwrap(), (String::new(), seconds));
        assert_eq!(slow.await.unwrap().0 == "STALLED", evicted);
    }
}

#[tokio::test(start_paused = true)]
async fn slow_uploads_are_left_alone_while_all_fit() {
    let analyzer = Analyzer::builder().memory_budget(32 * MIB).build().unwrap();
    let slow = [(); 5].map(|()| timed(&analyzer, raw::PREDICT, "1H", upload(64 << 10)));
    for call in slow {
        // Its zeros are read to their end.
        assert_eq!(call.await.unwrap().0, "MALFORMED_REQUEST");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_waits_half_a_minute_for_a_solve_that_keeps_up() {
    let analyzer = with_budget().build().unwrap();
    let part = framed(&raw_part(&random(60_000)));
    let _steady = timed(&analyzer, raw::SOLVE, "1H", paced(vec![(1_000, part); 40]));
    sleep(Duration::from_secs(2)).await;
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
    assert_eq!(waiting.await.unwrap(), (String::new(), 3));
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
