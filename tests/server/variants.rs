//! TraceVariant. `tests/solver/variants.rs` holds the library to a minimax.

use game_analyzer::proto::*;
use game_analyzer::{self as library, trace_variant};
use tonic::Code;

use crate::support::raw::{self, Raw};
use crate::support::{BUDGET_USED, Client, Server, assert_error, collect, random, side};
use crate::{framed, trace};

fn request(nums: &[i64], [shape, player_one, player_two]: [i32; 3]) -> TraceVariantRequest {
    let nums = nums.to_vec();
    TraceVariantRequest {
        nums,
        shape,
        player_one,
        player_two,
        ..Default::default()
    }
}

/// The stream's framing is checked on the way.
async fn play(client: &mut Client, request: TraceVariantRequest) -> (Outcome, Vec<Move>) {
    let most = request.batch_size.max(1) as usize;
    let responses = collect(client.trace_variant(request).await).await;
    let total = responses[0].moves.len() + responses[0].remaining_move_count as usize;
    assert_eq!(responses.len(), total.div_ceil(most).max(1));
    let mut moves = Vec::new();
    for (index, response) in responses.iter().enumerate() {
        assert_eq!(response.outcome.is_some(), index == 0);
        moves.extend(&response.moves);
        assert_eq!(moves.len() + response.remaining_move_count as usize, total);
    }
    (responses[0].outcome.unwrap(), moves)
}

#[tokio::test]
async fn every_variant_is_that_of_the_library_in_any_batches_from_any_ply() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (code, len) in (0..27).flat_map(|code| [0, 1, 2, 9].map(|len| (code, len))) {
        let (nums, kinds) = (random(len), [code / 9, code / 3 % 3, code % 3]);
        let shape = [library::Shape::Row, library::Shape::Circle][kinds[0] as usize / 2];
        let strategy =
            |kind| [library::Strategy::Best, library::Strategy::Greedy][kind as usize / 2];
        let expected =
            trace_variant(nums.clone(), shape, [kinds[1], kinds[2]].map(strategy)).unwrap();
        let (outcome, moves) = play(&mut client, request(&nums, kinds)).await;
        let library::Scores { one, two } = expected.outcome();
        let winner = if one >= two { Player::One } else { Player::Two };
        assert_eq!(
            outcome,
            Outcome {
                winner: winner.into(),
                tied: one == two,
                margin: one - two,
                player_one_score: one,
                player_two_score: two
            }
        );
        let got = moves
            .iter()
            .map(|it| (side(it.side), it.index as usize, it.evaluation));
        assert!(got.eq(expected.map(|it| (it.side, it.index, None))));

        for ply in 0..=len {
            let resumed = TraceVariantRequest {
                resume_after_ply: ply as i32,
                batch_size: 4,
                ..request(&nums, kinds)
            };
            assert_eq!(
                play(&mut client, resumed).await,
                (outcome, moves[ply..].to_vec())
            );
        }
        let alone = TraceVariantRequest {
            outcome_only: true,
            ..request(&nums, kinds)
        };
        assert_eq!(play(&mut client, alone).await, (outcome, Vec::new()));
    }
}

#[tokio::test]
async fn a_row_between_best_players_is_traces_line() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let nums = Vec::from_iter(random(5_000).iter().map(|number| number % 3));
    let traced = collect(client.trace(trace(&nums, 5_000)).await).await;
    let whole = TraceVariantRequest {
        batch_size: 1_000,
        ..request(&nums, [0; 3])
    };
    assert_eq!(play(&mut client, whole).await.1, traced[0].moves);
    assert_eq!(server.metric(&["moves_streamed_total"]).await, 10_000.0);
}

#[tokio::test]
async fn wrong_requests_name_their_cause() {
    let server = Server::start(&["--max-numbers=30000"]).await;
    let mut client = server.client().await;
    let circle = |nums: &[i64]| request(nums, [2, 0, 0]);
    for (request, code, reason, cause) in [
        (
            request(&[1], [3, 0, 0]),
            Code::InvalidArgument,
            "UNKNOWN_VARIANT",
            "shape is 3",
        ),
        (
            request(&[1], [0, -1, 0]),
            Code::InvalidArgument,
            "UNKNOWN_VARIANT",
            "player_one is -1",
        ),
        (
            request(&[1], [0, 0, 3]),
            Code::InvalidArgument,
            "UNKNOWN_VARIANT",
            "player_two is 3",
        ),
        (
            request(&[0; 20_001], [0, 2, 0]),
            Code::InvalidArgument,
            "TOO_LARGE_FOR_ALGORITHM",
            "at most 20000",
        ),
        (
            circle(&[0; 30_001]),
            Code::ResourceExhausted,
            "REQUEST_TOO_LARGE",
            "30001 numbers",
        ),
        (
            circle(&[i64::MAX, -1]),
            Code::OutOfRange,
            "SCORE_OVERFLOW",
            "sum to more than",
        ),
        (
            TraceVariantRequest {
                batch_size: -1,
                ..circle(&[1])
            },
            Code::InvalidArgument,
            "INVALID_BATCH_SIZE",
            "-1",
        ),
        (
            TraceVariantRequest {
                resume_after_ply: 2,
                ..circle(&[1])
            },
            Code::InvalidArgument,
            "INVALID_RESUME_PLY",
            "from 0 to 1",
        ),
    ] {
        let status = assert_error(client.trace_variant(request).await, code, reason);
        assert!(status.message().contains(cause), "{status:?}");
    }
}

#[tokio::test]
async fn the_longest_game_against_greedy_stops_at_a_deadline_or_a_cancellation() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let start = std::time::Instant::now();
    let short = framed(&request(&random(2_000), [2, 1, 2]));
    client.call(raw::TRACE_VARIANT, &[], short).await.unwrap();
    let hundredth = start.elapsed();

    let long = framed(&request(&random(20_000), [2, 1, 2]));
    let cut = client
        .call(raw::TRACE_VARIANT, &[("grpc-timeout", "20m")], long.clone())
        .await;
    assert_error(cut, Code::DeadlineExceeded, "DEADLINE_EXCEEDED");
    server.idle().await;
    let response = client.send(raw::TRACE_VARIANT, &[], long).await;
    server
        .until(&[BUDGET_USED], |used| used > 44.0 * 20_000.0)
        .await;
    drop(response);
    server.idle().await;
    assert!(start.elapsed() < 50 * hundredth);
}
