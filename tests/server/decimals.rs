//! TraceDecimal: held to a table of big numbers, and to Trace.

use game_analyzer::proto::*;
use prost::Message;
use rand::RngExt;
use tonic::Code;

use crate::support::exact::{self, Number};
use crate::support::raw::{self, Raw};
use crate::support::{
    BUDGET_USED, Client, Server, assert_error, collect, price, random, random_moves, rng, side,
};
use crate::{framed, trace};

fn request(nums: impl IntoIterator<Item = impl ToString>) -> TraceDecimalRequest {
    TraceDecimalRequest {
        nums: nums.into_iter().map(|it| it.to_string()).collect(),
        ..Default::default()
    }
}

/// The stream's framing is checked on the way.
async fn play(client: &mut Client, request: TraceDecimalRequest) -> (Solution, Vec<DecimalMove>) {
    let most = request.batch_size.max(1) as usize;
    let mut responses = collect(client.trace_decimal(request).await).await;
    let solution = responses[0].solution.take().unwrap();
    let total = responses[0].moves.len() + responses[0].remaining_move_count as usize;
    let mut moves = Vec::new();
    for response in responses {
        assert!(response.solution.is_none() && response.moves.len() <= most);
        assert!(response.encoded_len() <= 1 << 20);
        moves.extend(response.moves);
        assert_eq!(moves.len() + response.remaining_move_count as usize, total);
    }
    (solution, moves)
}

#[tokio::test]
async fn any_game_agrees_with_a_big_number_table_from_any_position_and_ply() {
    let server = Server::start(&[]).await;
    let (mut client, mut rng) = (server.client().await, rng(35));
    for round in 0..400 {
        let mut number = |least: i128, spread, places| Number {
            units: least + rng.random_range(0..spread),
            places,
        };
        let game = match round % 8 {
            // Timestamps, 30 digits, and ties that are spelled in several ways.
            0 => Vec::from_iter((0..9).map(|_| number(17 * 10i128.pow(17), 9, 0))),
            1 => Vec::from_iter((0..9).map(|it| number(-(10i128.pow(30)), 10i128.pow(31), it % 3))),
            2 => Vec::from_iter((0..9).map(|_| number(0, 4, 1))),
            _ => exact::game(&mut rng, 8),
        };
        let played = rng.random_range(0..=game.len()) * (round % 3).min(1);
        let whole = TraceDecimalRequest {
            played: (0..played).map(|_| rng.random_range(1..=2)).collect(),
            batch_size: rng.random_range(0..9),
            ..request(game.iter().map(|it| it.spelled(&mut rng)))
        };
        let (solution, moves) = play(&mut client, whole.clone()).await;
        let sides = (whole.played.iter().copied()).chain(moves.iter().map(|it| it.side));
        let (figures, end) = exact::replay(&game, &Vec::from_iter(sides.map(side)), played);
        let [player_one_score, player_two_score, margin] = end;
        let expected = Solution {
            winner: 1 + i32::from(margin.starts_with('-')),
            tied: margin == "0",
            margin,
            player_one_score,
            player_two_score,
            number_count: game.len() as i64,
        };
        assert_eq!(solution, expected);
        let found =
            (moves.iter().cloned()).map(|it| [it.value, it.player_one_score, it.player_two_score]);
        assert_eq!(Vec::from_iter(found), figures[played..]);

        let ply = rng.random_range(0..=game.len());
        let resumed = TraceDecimalRequest {
            resume_after_ply: ply as i32,
            ..whole
        };
        let rest = moves[ply.saturating_sub(played)..].to_vec();
        assert_eq!(play(&mut client, resumed).await, (solution, rest));
    }
}

#[tokio::test]
async fn the_line_of_prices_is_that_of_their_cents() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (modulus, played) in [(3, 0), (3, 7), (1_000_000, 0), (1_000_000, 4_001)] {
        let cents = Vec::from_iter(random(40_000).iter().map(|it| it % modulus));
        let (played, batch_size) = (random_moves(played), i32::MAX);
        let whole = TraceRequest {
            played: played.clone(),
            ..trace(&cents, batch_size)
        };
        let expected = collect(client.trace(whole).await).await;
        let expected = expected.iter().flat_map(|it| &it.moves);
        let prices = TraceDecimalRequest {
            played,
            batch_size,
            ..request(cents.iter().map(|&it| price(it)))
        };
        let (_, moves) = play(&mut client, prices).await;
        let found = moves
            .iter()
            .map(|it| (it.ply, it.player, it.side, it.index));
        assert!(found.eq(expected.map(|it| (it.ply, it.player, it.side, it.index))));
    }
    let streamed = server.metric(&["moves_streamed_total"]).await;
    assert_eq!(streamed, 2.0 * (4.0 * 40_000.0 - 4_008.0));
}

#[tokio::test]
async fn a_bad_request_is_refused_with_its_cause() {
    let server = Server::start(&["--max-numbers=3"]).await;
    let mut client = server.client().await;
    let with = |played: &[i32], batch_size, resume_after_ply| TraceDecimalRequest {
        played: played.to_vec(),
        batch_size,
        resume_after_ply,
        ..request(["1.5"])
    };
    let invalid = Code::InvalidArgument;
    for (request, code, reason, cause) in [
        (
            request(["1", "9,99"]),
            invalid,
            "INVALID_NUMBER",
            "index 1 is not",
        ),
        (request([""]), invalid, "INVALID_NUMBER", "index 0 is not"),
        (
            request(["1e-39"]),
            invalid,
            "INVALID_NUMBER",
            "38 decimal places",
        ),
        (
            request(["1e37", "0.1"]),
            Code::OutOfRange,
            "SCORE_OVERFLOW",
            "10^38",
        ),
        (
            request(["9e37", "9e37", "1e-38"]),
            Code::OutOfRange,
            "SCORE_OVERFLOW",
            "10^38",
        ),
        (
            request([1; 4]),
            Code::ResourceExhausted,
            "REQUEST_TOO_LARGE",
            "4 numbers",
        ),
        (with(&[1, 1], 0, 0), invalid, "TOO_MANY_MOVES", "(2)"),
        (with(&[3], 0, 0), invalid, "INVALID_SIDE", "played[0]"),
        (with(&[], -1, 0), invalid, "INVALID_BATCH_SIZE", "-1"),
        (with(&[], 0, 2), invalid, "INVALID_RESUME_PLY", "0 to 1"),
    ] {
        let status = assert_error(client.trace_decimal(request).await, code, reason);
        assert!(status.message().contains(cause), "{status}");
    }
    let wide = client.trace(trace(&[i64::MAX, 1], 0)).await;
    let status = assert_error(wide, Code::OutOfRange, "SCORE_OVERFLOW");
    assert!(status.message().contains("TraceDecimal"));
}

#[tokio::test]
async fn it_holds_its_memory_until_it_is_cancelled_and_gets_no_more_than_the_budget() {
    let server = Server::start(&["--memory-budget=32MiB"]).await;
    let client = Raw::with_window(&server.address, 1 << 16).await;
    let sorted = |len: i64| framed(&request((0..len).map(price)));
    let refused = client.call(raw::TRACE_DECIMAL, &[], sorted(700_000)).await;
    assert_error(refused, Code::ResourceExhausted, "REQUEST_TOO_LARGE");

    let response = client.send(raw::TRACE_DECIMAL, &[], sorted(200_000)).await;
    let unread = response.await.unwrap();
    assert!(server.metric(&[BUDGET_USED]).await >= 48.0 * 200_000.0);
    drop(unread);
    server.idle().await;
    let cancelled = ["handled_total", "TraceDecimal", "Canceled"];
    server.until(&cancelled, |calls| calls == 1.0).await;
}
