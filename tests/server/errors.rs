//! Requests that are well formed, but wrong or too large.

use game_analyzer::proto::*;
use tonic::Code::{InvalidArgument, OutOfRange, ResourceExhausted};

use crate::support::{Server, assert_error, raw, soon};
use crate::{predict, trace};

#[tokio::test]
async fn every_rpc_refuses_a_bad_game_and_goes_on_serving() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let mut client = server.client().await;
    for (nums, played, code, reason, cause) in [
        (
            vec![1],
            vec![1, 2],
            InvalidArgument,
            "TOO_MANY_MOVES",
            "(2)",
        ),
        (
            vec![1, 2],
            vec![1, 0],
            InvalidArgument,
            "INVALID_SIDE",
            "played[1] is 0",
        ),
        (
            vec![1, 2],
            vec![-7],
            InvalidArgument,
            "INVALID_SIDE",
            "played[0] is -7",
        ),
        (
            vec![i64::MAX, -1],
            vec![],
            OutOfRange,
            "SCORE_OVERFLOW",
            "9223372036854775807",
        ),
        (
            vec![i64::MIN],
            vec![1],
            OutOfRange,
            "SCORE_OVERFLOW",
            "9223372036854775807",
        ),
        (
            vec![0; 5],
            vec![],
            ResourceExhausted,
            "REQUEST_TOO_LARGE",
            "5 numbers, but the limit is 4",
        ),
    ] {
        let request = PredictRequest {
            played: played.clone(),
            ..predict(&nums)
        };
        let status = assert_error(client.predict(request).await, code, reason);
        assert!(status.message().contains(cause), "{status:?}");
        let request = TraceRequest {
            played: played.clone(),
            ..trace(&nums, 0)
        };
        assert_error(client.trace(request).await, code, reason);
        if played.is_empty() {
            assert_error(
                client.explain(ExplainRequest { nums: nums.clone() }).await,
                code,
                reason,
            );
        }
        let request = ReviewRequest {
            nums,
            played,
            ..Default::default()
        };
        assert_error(client.review(request).await, code, reason);
    }
    client.predict(predict(&[0; 4])).await.unwrap();
    server.idle().await;
}

#[tokio::test]
async fn bad_stream_options() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (batch_size, traced, reviewed, reason) in [
        (-1, 0, 0, "INVALID_BATCH_SIZE"),
        (0, -1, -1, "INVALID_RESUME_PLY"),
        (0, 3, 2, "INVALID_RESUME_PLY"),
    ] {
        let request = TraceRequest {
            resume_after_ply: traced,
            ..trace(&[1, 2], batch_size)
        };
        assert_error(client.trace(request).await, InvalidArgument, reason);
        let request = ReviewRequest {
            nums: vec![1, 2],
            played: vec![1],
            batch_size,
            resume_after_ply: reviewed,
            summary_only: false,
        };
        assert_error(client.review(request).await, InvalidArgument, reason);
    }
}

#[tokio::test]
async fn algorithms_are_limited_by_the_numbers_left() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let request = PredictRequest {
        algorithm: 6,
        ..predict(&[1])
    };
    assert_error(
        client.predict(request).await,
        InvalidArgument,
        "UNKNOWN_ALGORITHM",
    );
    for (algorithm, limit) in [(2, 24), (3, 2_000), (4, 2_000), (5, 20_000)] {
        let mut request = PredictRequest {
            algorithm,
            ..predict(&vec![1; limit + 1])
        };
        assert_error(
            client.predict(request.clone()).await,
            InvalidArgument,
            "TOO_LARGE_FOR_ALGORITHM",
        );
        // The recursive one runs at its very limit, on the server's own stack.
        request.played = vec![1; if algorithm == 3 { 1 } else { limit - 9 }];
        let response = client.predict(request).await.unwrap();
        assert_eq!(response.get_ref().prediction.unwrap().margin, 1);
    }
    let request = ExplainRequest { nums: vec![1; 501] };
    assert_error(
        client.explain(request).await,
        InvalidArgument,
        "TOO_LARGE_FOR_ALGORITHM",
    );
}

#[tokio::test]
async fn a_batch_is_limited_as_a_whole() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let mut client = server.client().await;
    let three = Game {
        nums: vec![1; 3],
        played: vec![],
    };
    for games in [vec![three; 2], vec![Game::default(); 10_001]] {
        let result = client.batch_predict(BatchPredictRequest { games }).await;
        assert_error(result, ResourceExhausted, "REQUEST_TOO_LARGE");
    }
}

#[tokio::test]
async fn an_oversized_message_is_refused_by_its_prefix() {
    for (flag, len) in [
        ("--max-numbers=1000", 2 << 20),
        ("--memory-budget=4MiB", 5 << 20),
    ] {
        let server = Server::start(&[flag]).await;
        let (response, mut upload) = raw::Raw::connect(&server.address)
            .await
            .open(raw::PREDICT, &[])
            .await;
        upload
            .send_data(raw::prefix(false, len).into(), false)
            .unwrap();
        assert_error(
            soon(raw::discard(response)).await,
            ResourceExhausted,
            "REQUEST_TOO_LARGE",
        );
    }
}
