//! Solve: forms, splits, errors, memory, and uploads that do not end well.

use bytes::Bytes;
use game_analyzer::proto::{self, SolveRequest, SolveResponse};
use prost::Message;
use rand::{RngExt, rngs::StdRng};
use tonic::codec::CompressionEncoding::{Gzip, Zstd};
use tonic::{Code, Status};

use crate::support::exact::{self, Number};
use crate::support::raw::{self, Raw};
use crate::support::uploads::{Uploads, steady};
use crate::support::{
    BUDGET_USED, Client, Server, assert_error, drain, line_of, random, raw_part, rng, soon,
};
use crate::{framed, predict, trace};

const MIB: usize = 1 << 20;

fn packed(nums: &[i64]) -> SolveRequest {
    SolveRequest {
        nums: nums.to_vec(),
        ..Default::default()
    }
}

fn decimals(texts: &[&str]) -> SolveRequest {
    let decimal_nums = texts.iter().map(|&text| text.to_owned()).collect();
    SolveRequest {
        decimal_nums,
        ..Default::default()
    }
}

async fn solve(client: &Client, parts: Vec<SolveRequest>) -> Result<Vec<SolveResponse>, Status> {
    let stream = soon(client.clone().solve(tokio_stream::iter(parts))).await?;
    let (responses, end) = drain(stream.into_inner()).await;
    end.map(|()| responses)
}

fn figures(responses: &[SolveResponse]) -> [String; 3] {
    let solution = responses[0].solution.clone().unwrap();
    assert_eq!(solution.tied, solution.margin == "0");
    assert_eq!(
        solution.winner() == proto::Player::Two,
        solution.margin.starts_with('-')
    );
    [
        solution.player_one_score,
        solution.player_two_score,
        solution.margin,
    ]
}

/// Divides a game anywhere, into parts of any form that holds them.
fn split(mut game: &[Number], rng: &mut StdRng) -> Vec<SolveRequest> {
    let mut parts = Vec::new();
    while !game.is_empty() {
        let part = game.split_off(..rng.random_range(0..=game.len())).unwrap();
        let whole = Option::<Vec<_>>::from_iter(part.iter().map(|number| number.whole()));
        parts.push(match (whole, rng.random_range(0..3)) {
            (Some(nums), 0) => packed(&nums),
            (Some(nums), 1) => raw_part(&nums),
            _ => SolveRequest {
                decimal_nums: part.iter().map(|number| number.spelled(rng)).collect(),
                ..Default::default()
            },
        });
    }
    parts
}

#[tokio::test]
async fn any_split_form_and_compression_gives_what_trace_does() {
    let server = Server::start(&[]).await;
    let (mut plain, mut rng) = (server.client().await, rng(1));
    let clients = [
        plain.clone(),
        plain.clone().send_compressed(Gzip).accept_compressed(Gzip),
        plain.clone().send_compressed(Zstd).accept_compressed(Zstd),
    ];
    for round in 0..120 {
        let (len, bound) = (
            [4, 30, 5_000][round % 3],
            [1, 1_000, 1 << 49][round / 3 % 3],
        );
        let mut nums =
            Vec::from_iter((0..rng.random_range(0..len)).map(|_| rng.random_range(-bound..=bound)));
        if round % 5 == 0 {
            nums.sort_by_key(|&number| {
                (number % 2, if number % 2 == 0 { -number } else { number })
            });
        }
        let game = Vec::from_iter(nums.iter().map(|&number| Number {
            units: number.into(),
            places: 0,
        }));
        let responses = solve(&clients[rng.random_range(0..3)], split(&game, &mut rng))
            .await
            .unwrap();

        let mut traced = plain
            .trace(trace(&nums, i32::MAX))
            .await
            .unwrap()
            .into_inner();
        let traced = traced.message().await.unwrap().unwrap();
        let expected = traced.prediction.unwrap();
        let expected = [
            expected.player_one_score,
            expected.player_two_score,
            expected.margin,
        ];
        assert_eq!(
            figures(&responses),
            expected.map(|figure| figure.to_string())
        );
        let sides = traced
            .moves
            .iter()
            .map(|step| crate::support::side(step.side));
        assert_eq!(line_of(&responses), Vec::from_iter(sides));
    }
    server.idle().await;
}

#[tokio::test]
async fn wide_and_decimal_games_agree_with_a_big_number_table() {
    let server = Server::start(&[]).await;
    let (client, mut rng) = (server.client().await, rng(2));
    for _ in 0..200 {
        let game = exact::game(&mut rng, 20);
        let responses = solve(&client, split(&game, &mut rng)).await.unwrap();
        assert_eq!(
            figures(&responses),
            exact::play(&game, &line_of(&responses))
        );
        assert_eq!(
            solve(&client, split(&game, &mut rng)).await.unwrap(),
            responses
        );
    }
}

#[tokio::test]
async fn known_games() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let client = server.client().await;
    let most = "9".repeat(38);
    for (parts, expected) in [
        (
            vec![decimals(&["1.50", "2.25", "9.99", "0.10"])],
            ["11.49", "2.35"],
        ),
        (
            vec![raw_part(&[i64::MIN]), packed(&[i64::MIN])],
            ["-9223372036854775808"; 2],
        ),
        (vec![decimals(&[&most])], [&most, "0"]),
        // The limit is on each message.
        (vec![packed(&[1; 4]); 5], ["10", "10"]),
        (vec![], ["0", "0"]),
        (vec![SolveRequest::default(); 3], ["0", "0"]),
    ] {
        let responses = solve(&client, parts).await.unwrap();
        assert_eq!(figures(&responses)[..2], expected);
        line_of(&responses);
    }
}

#[tokio::test]
async fn every_bad_number_is_named() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let mut client = server.client().await;
    let invalid = (Code::InvalidArgument, "INVALID_NUMBER");
    let (overflow, too_large) = (
        (Code::OutOfRange, "SCORE_OVERFLOW"),
        (Code::ResourceExhausted, "REQUEST_TOO_LARGE"),
    );
    let with_nums = |part| SolveRequest {
        nums: vec![1],
        ..part
    };
    for (part, (code, reason), cause) in [
        (
            decimals(&["1", "4242,5"]),
            invalid,
            "index 3 is not a decimal",
        ),
        (decimals(&[""]), invalid, "index 2 is not a decimal"),
        (decimals(&["1e-39"]), invalid, "38 decimal places"),
        (decimals(&[&"0".repeat(101)]), invalid, "100 bytes"),
        (
            SolveRequest {
                raw_nums: vec![0; 12].into(),
                ..Default::default()
            },
            invalid,
            "12 bytes",
        ),
        (with_nums(raw_part(&[1])), invalid, "more than one of"),
        (with_nums(decimals(&["1"])), invalid, "more than one of"),
        (
            SolveRequest {
                raw_nums: vec![0; 8].into(),
                ..decimals(&["1"])
            },
            invalid,
            "more than one of",
        ),
        (
            decimals(&[&format!("{}7", "9".repeat(37))]),
            overflow,
            "10^38",
        ),
        (decimals(&["1e38"]), overflow, "10^38"),
        (decimals(&["1e-38"]), overflow, "10^38"),
        (packed(&[0; 5]), too_large, "5 numbers"),
        (raw_part(&[0; 5]), too_large, "5 numbers"),
        (decimals(&["0"; 5]), too_large, "5 numbers"),
    ] {
        let result = solve(&client, vec![packed(&[1, 2]), part, packed(&[0])]).await;
        let status = assert_error(result, code, reason);
        assert!(status.message().contains(cause), "{cause}: {status:?}");
    }
    let status = assert_error(
        client.predict(predict(&[i64::MIN])).await,
        overflow.0,
        overflow.1,
    );
    assert!(status.message().contains("Solve"), "{status:?}");
    server.logged("Solve take larger").await;
    assert!(!server.log().contains("4242,5"));
    server.idle().await;
}

#[tokio::test]
async fn a_line_of_many_runs_is_divided_into_responses() {
    let server = Server::start(&[]).await;
    // The larger end changes sides after every third move.
    let height = |step: i64, side: i64| step / 3 * 6 + side * 3 + step % 3;
    let left = (0..300_000).rev().map(|step| height(step, 1));
    let nums = Vec::from_iter(left.chain((0..300_000).map(|step| height(step, 0))));
    let responses = solve(
        &server.client().await,
        nums.chunks(9_999).map(packed).collect(),
    )
    .await
    .unwrap();
    assert!(
        responses.len() > 2
            && responses
                .iter()
                .all(|response| response.encoded_len() <= MIB)
    );
    // The last number is taken from the left, whatever came before.
    let runs = responses.iter().flat_map(|it| &it.run_lengths);
    let mut runs = runs.rev().skip(2);
    assert!(runs.all(|&len| len == 3), "a run is split");
    let position = game_analyzer::Position::new(nums).unwrap();
    assert!(
        game_analyzer::trace(&position)
            .map(|step| step.side)
            .eq(line_of(&responses))
    );
}

#[tokio::test]
async fn only_a_growing_valley_outgrows_the_budget() {
    let server = Server::start(&["--memory-budget=2MiB"]).await;
    let client = server.client().await;
    let parts = |nums: Vec<i64>| Vec::from_iter(nums.chunks(10_000).map(raw_part));
    let responses = solve(&client, parts(random(1_000_000))).await.unwrap();
    assert_eq!(line_of(&responses).len(), 1_000_000);
    assert_error(
        solve(&client, parts(Vec::from_iter(0..200_000))).await,
        Code::ResourceExhausted,
        "REQUEST_TOO_LARGE",
    );

    // A valley that fits in 64 bits, but not beside its copy in 128.
    let ending_in = |last| [parts(Vec::from_iter(0..27_000)), vec![packed(&[last])]].concat();
    solve(&client, ending_in(1 << 60)).await.unwrap();
    assert_error(
        solve(&client, ending_in(i64::MAX)).await,
        Code::ResourceExhausted,
        "REQUEST_TOO_LARGE",
    );
    server.idle().await;
}

#[tokio::test]
async fn an_upload_under_way_passes_those_that_wait_to_start() {
    let server = Server::start(&["--memory-budget=16MiB", "--max-numbers=100000"]).await;
    let client = Raw::connect(&server.address).await;
    let part = framed(&raw_part(&random(100_000)));
    let (response, mut upload) = client.open(raw::SOLVE, &[]).await;
    upload.send_data(part.clone(), false).unwrap();
    // Its valley is the last thing that the first message reserves.
    server
        .until(&[BUDGET_USED], |used| used > 1_420_000.0)
        .await;
    let mut others = Uploads::default();
    for _ in 0..16 {
        others.add(&client, &[], MIB, steady(MIB)).await;
    }
    server.until(&["calls_waiting"], |calls| calls > 0.0).await;

    upload.send_data(part.repeat(3).into(), true).unwrap();
    soon(raw::discard(response)).await.unwrap();
    assert_eq!(server.metric(&["evictions_total"]).await, 0.0);
}

#[tokio::test]
async fn an_upload_that_is_cut_gets_no_answer() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let part = framed(&packed(&[1, 5, 233, 7]));
    for kept in 1..part.len() {
        let body = Bytes::from([&part[..], &part[..kept]].concat());
        assert_error(
            client.call(raw::SOLVE, &[], body).await,
            Code::Internal,
            "MALFORMED_REQUEST",
        );
    }
    server.idle().await;
    for reason in [h2::Reason::CANCEL, h2::Reason::NO_ERROR] {
        let (_response, mut upload) = client.open(raw::SOLVE, &[]).await;
        upload.send_data(part.clone(), false).unwrap();
        server.until(&[BUDGET_USED], |used| used > 0.0).await;
        upload.send_reset(reason);
        server.idle().await;
    }
    server
        .until(&["handled_total", "Solve", "Canceled"], |calls| {
            calls == 2.0
        })
        .await;
    assert_eq!(
        server.metric(&["handled_total", "Solve", "\"OK\""]).await,
        0.0
    );
}

#[tokio::test]
async fn a_number_to_a_frame_is_no_flood() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let (one, mut responses) = (framed(&packed(&[1])), Vec::new());
    // Each has more to send than its window holds.
    for _ in 0..2 {
        let (response, mut upload) = client.open(raw::SOLVE, &[]).await;
        for _ in 0..70_000 {
            upload.send_data(one.clone(), false).unwrap();
        }
        upload.send_data(Bytes::new(), true).unwrap();
        responses.push(response);
    }
    for response in responses {
        let mut reply = Vec::new();
        soon(raw::read(response, |data| reply.extend_from_slice(data)))
            .await
            .unwrap();
        assert_eq!(
            figures(&[SolveResponse::decode(&reply[5..]).unwrap()]),
            ["35000", "35000", "0"]
        );
    }
}

#[tokio::test]
async fn large_messages_may_grow_and_shrink() {
    let server = Server::start(&[]).await;
    let nums = random(120_000);
    let parts = [0, 20_000, 70_000, 95_000, 95_003, 120_000];
    let parts = parts
        .windows(2)
        .map(|ends| raw_part(&nums[ends[0]..ends[1]]));
    let responses = solve(&server.client().await, parts.collect())
        .await
        .unwrap();
    let expected = game_analyzer::predict(&game_analyzer::Position::new(nums).unwrap());
    assert_eq!(figures(&responses)[0], expected.scores.one.to_string());
}
