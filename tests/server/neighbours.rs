//! Calls beside slow or long uploads, on a paused clock.

use std::time::Duration;

use bytes::Bytes;
use game_analyzer::proto::SolveRequest;
use game_analyzer::service::Analyzer;
use tokio::time::{Instant, sleep};
use tonic::body::Body;
use tower::ServiceExt;

use crate::support::http::{JSON, sized};
use crate::support::paused::{paced, timed};
use crate::support::{random, raw, raw_part};
use crate::{framed, predict};

const MIB: usize = 1 << 20;

fn with_budget(mib: usize) -> Analyzer {
    Analyzer::builder()
        .memory_budget(mib * MIB)
        .build()
        .unwrap()
}

/// The same message, so many times, once a second.
fn repeated(part: &SolveRequest, times: usize) -> Body {
    paced(vec![(1_000, framed(part)); times])
}

/// Declares `len` bytes, and sends just enough of them.
fn slow_upload(len: usize) -> Body {
    let mut pieces = vec![(0, raw::prefix(false, len).into())];
    pieces.extend(vec![(1_000, vec![0; 64 << 10].into()); len >> 16]);
    paced(pieces)
}

async fn post_json(analyzer: &Analyzer, path: &str, body: Body) -> http::Response<Body> {
    let request = http::Request::post(path).header(JSON.0, JSON.1);
    analyzer
        .clone()
        .oneshot(request.body(body).unwrap())
        .await
        .unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_sorted_solve_that_is_too_large_is_told_so_beside_a_long_one() {
    for (budget, len) in [(16, 20_000), (24, 100_000), (40, 50_000)] {
        let analyzer = with_budget(budget);
        let long = timed(
            &analyzer,
            raw::SOLVE,
            "1H",
            repeated(&raw_part(&random(60_000)), 40),
        );
        sleep(Duration::from_millis(1_500)).await;
        let sorted = Vec::from_iter(0..(budget * MIB / 15) as i64);
        let parts = sorted.chunks(len).map(|it| (0, framed(&raw_part(it))));
        let sorted = timed(&analyzer, raw::SOLVE, "1H", paced(parts.collect()));
        let (reason, seconds) = sorted.await.unwrap();
        assert!(
            reason == "REQUEST_TOO_LARGE" && seconds <= 1,
            "{reason} {seconds}"
        );
        assert_eq!(long.await.unwrap(), (String::new(), 40));
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_of_unknown_length_is_charged_as_it_arrives() {
    let analyzer = with_budget(384);
    let _slow = timed(&analyzer, raw::PREDICT, "1H", slow_upload(5 * MIB));
    sleep(Duration::from_secs(1)).await;
    let text = format!(r#"{{"nums": [{}1]}}"#, "12345,".repeat(200_000));
    let pieces = (text.as_bytes().chunks(16 << 10)).map(|it| (0, Bytes::copy_from_slice(it)));
    let start = Instant::now();
    let response = post_json(&analyzer, raw::PREDICT, paced(pieces.collect())).await;
    assert_eq!(
        (response.status().as_u16(), start.elapsed().as_secs()),
        (200, 0)
    );
}

#[tokio::test(start_paused = true)]
async fn solves_keep_no_spare_memory_between_their_messages() {
    let analyzer = with_budget(128);
    // 64 KiB, which may become a valley of over 1 MiB. These fuse away.
    let part = SolveRequest {
        nums: Vec::from_iter(random(1 << 16).iter().map(|it| it % 60)),
        ..Default::default()
    };
    let solves = [(); 67].map(|()| timed(&analyzer, raw::SOLVE, "1H", repeated(&part, 6)));
    sleep(Duration::from_millis(1_500)).await;
    assert!(analyzer.memory_used() < 67 * MIB);
    let large = sized(framed(&predict(&vec![0; 3_000_000])));
    let (reason, seconds) = timed(&analyzer, raw::PREDICT, "1H", large).await.unwrap();
    assert!(reason.is_empty() && seconds <= 2, "{reason} {seconds}");
    for solve in solves {
        assert_eq!(solve.await.unwrap().0, "");
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_has_all_it_needs_is_no_upload() {
    let analyzer = with_budget(64);
    // Its text takes more memory than its game, so it asks for nothing after that is parsed.
    let text = format!(
        r#"{{"nums": [{}1]}}"#,
        format!("1,{:30}", "").repeat(50_000)
    );
    let _unread = post_json(&analyzer, raw::TRACE, sized(text)).await;
    let large = raw::frame(false, &raw::field(9, &vec![0; 50 * MIB]));
    let ended = timed(&analyzer, raw::PREDICT, "1H", sized(large)).await;
    assert_eq!(ended.unwrap(), (String::new(), 0));
}
