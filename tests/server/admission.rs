//! The memory budget and the compute slots.

use game_analyzer::proto::PredictRequest;
use prost::Message;
use tokio::task::JoinSet;
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::raw::{self, Raw};
use crate::support::uploads::{Uploads, steady};
use crate::support::{BUDGET_USED, Server, assert_error, random, reason, soon};
use crate::{framed, long_trace, predict};

const MIB: usize = 1 << 20;

/// Seconds of work in a debug build, and about one in a release build.
pub fn slow_request() -> PredictRequest {
    PredictRequest {
        algorithm: 5,
        ..predict(&random(20_000))
    }
}

#[tokio::test]
async fn a_full_budget_refuses_large_calls_but_not_small_ones() {
    let server = Server::start(&["--memory-budget=16MiB", "--max-wait=2s"]).await;
    let client = Raw::connect(&server.address).await;
    // The prefix alone takes the budget: all that large calls may have.
    let mut upload = Uploads::default();
    let len = 15 * MIB - (8 << 10);
    upload.add(&client, &[], len, steady(len)).await;
    server
        .until(&[BUDGET_USED], |used| used == (15 * MIB) as f64)
        .await;

    let large = framed(&predict(&vec![0; 3 * MIB / 4]));
    let mut waiting = JoinSet::new();
    for _ in 0..40 {
        waiting.spawn(raw::discard(
            client.send(raw::PREDICT, &[], large.clone()).await,
        ));
    }
    // Their unread uploads share this connection.
    soon(client.call(raw::PREDICT, &[], framed(&predict(&[1, 5, 2]))))
        .await
        .unwrap();
    assert!(server.metric(&["handled_total", "Unavailable"]).await < 40.0);
    for result in soon(waiting.join_all()).await {
        let status = assert_error(result, Code::Unavailable, "OVERLOADED");
        assert!(
            status
                .get_details_retry_info()
                .unwrap()
                .retry_delay
                .is_some()
        );
    }

    let admitted = client.send(raw::PREDICT, &[], large).await;
    server
        .until(&["started_total", "\"Predict\""], |calls| calls == 43.0)
        .await;
    drop(upload);
    soon(raw::discard(admitted)).await.unwrap();
    server.idle().await;
}

#[tokio::test]
async fn a_request_is_charged_for_what_it_expands_to() {
    let server = Server::start(&["--memory-budget=4MiB"]).await;
    let mut client = server.client().await;
    let table = PredictRequest {
        algorithm: 4,
        ..predict(&[0; 2_000])
    };
    for request in [predict(&vec![0; MIB]), table] {
        assert_error(
            client.predict(request).await,
            Code::ResourceExhausted,
            "REQUEST_TOO_LARGE",
        );
    }
}

#[tokio::test]
async fn an_open_stream_holds_its_memory_until_it_is_dropped() {
    let server = Server::start(&[]).await;
    let stream = server
        .client()
        .await
        .trace(long_trace(1_000))
        .await
        .unwrap();
    assert!(server.metric(&[BUDGET_USED]).await > 8.0 * 200_000.0);
    drop(stream);
    server.idle().await;
    server
        .until(&["handled_total", "Trace", "Canceled"], |calls| {
            calls == 1.0
        })
        .await;
}

#[tokio::test]
async fn calls_that_hold_parts_of_the_budget_do_not_deadlock() {
    // Each table needs so much of the budget that the other uploads are in its way.
    let server = Server::start(&["--memory-budget=18MiB", "--max-numbers=2000"]).await;
    let client = Raw::connect(&server.address).await;
    let table = PredictRequest {
        algorithm: 4,
        ..predict(&[0; 2_000])
    };
    let padding = raw::field(9, &[0; 1_000_000]);
    let body = raw::frame(false, &[table.encode_to_vec(), padding].concat());
    let (mut calls, mut uploads) = (JoinSet::new(), Vec::new());
    for _ in 0..8 {
        let (response, mut upload) = client.open(raw::PREDICT, &[]).await;
        upload.send_data(body.clone(), false).unwrap();
        calls.spawn(raw::discard(response));
        uploads.push(upload);
    }
    server.until(&[BUDGET_USED], |used| used > 3e6).await;
    for upload in &mut uploads {
        upload.send_data(Default::default(), true).unwrap();
    }
    let results = soon(calls.join_all()).await;
    assert!(results.iter().any(Result::is_ok));
    assert!(
        results
            .iter()
            .filter_map(|result| result.as_ref().err())
            .all(|status| reason(status) == "OVERLOADED")
    );
    server.idle().await;
}

#[tokio::test]
async fn compute_is_bounded_and_smaller_calls_pass_it_by() {
    let server = Server::start(&["--max-wait=2s"]).await;
    let client = Raw::connect(&server.address).await;
    let cores = std::thread::available_parallelism().unwrap().get();
    let mut slow = JoinSet::new();
    for _ in 0..(12 * cores).min(120) {
        slow.spawn(raw::discard(
            client
                .send(raw::PREDICT, &[], framed(&slow_request()))
                .await,
        ));
    }
    for len in [3, 100_000] {
        client
            .call(raw::PREDICT, &[], framed(&predict(&random(len))))
            .await
            .unwrap();
    }
    let refused = loop {
        if let Err(status) = soon(slow.join_next()).await.unwrap().unwrap() {
            break status;
        }
    };
    let status = assert_error::<()>(Err(refused), Code::Unavailable, "OVERLOADED");
    assert!(status.message().contains("compute"));
    drop(slow);
    server.idle().await;
}

#[tokio::test]
async fn decoding_leaves_the_async_thread_free() {
    let mut command = tokio::process::Command::new(crate::support::BINARY);
    command.env("TOKIO_WORKER_THREADS", "1");
    let server = Server::spawn(command, &[]).await;
    let client = Raw::connect(&server.address).await;
    // Unpacked numbers are the slowest to decode.
    let _large = client
        .send(
            raw::PREDICT,
            &[],
            raw::frame(false, &[8, 0].repeat(2 * MIB)),
        )
        .await;
    server
        .until(&[BUDGET_USED], |used| used > (16 * MIB) as f64)
        .await;
    client
        .call(raw::PREDICT, &[], framed(&predict(&[1])))
        .await
        .unwrap();
    assert_eq!(server.metric(&["handled_total", "\"Predict\""]).await, 1.0);
}
