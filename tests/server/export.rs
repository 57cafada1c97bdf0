//! Export: its rows are Trace's and Review's.

use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int32Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_ipc::reader::StreamReader;
use arrow_schema::DataType;
use game_analyzer::proto::{
    Content, ExportRequest, ExportResponse, Game, Move, ReviewRequest, TraceRequest,
};
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::{
    BUDGET_USED, Client, Server, assert_error, collect, drain, random, random_moves,
};
use crate::trace;

const CONTENTS: [Content; 4] = [
    Content::Unspecified,
    Content::Line,
    Content::EvaluatedLine,
    Content::Review,
];

fn game(nums: &[i64], played: &[i32]) -> Game {
    let (nums, played) = (nums.to_vec(), played.to_vec());
    Game { nums, played }
}

fn request(games: &[Game], content: Content, skip_rows: usize) -> ExportRequest {
    ExportRequest {
        games: games.to_vec(),
        content: content.into(),
        skip_rows: skip_rows as i64,
        first_game: 0,
    }
}

fn batch(response: &ExportResponse) -> RecordBatch {
    assert!(response.arrow_stream.len() <= 1 << 20);
    let mut reader = StreamReader::try_new(&response.arrow_stream[..], None).unwrap();
    let batch = reader.next().unwrap().unwrap();
    assert!(reader.next().is_none() && reader.is_finished());
    batch
}

fn cell(column: &dyn Array, row: usize) -> String {
    match column.data_type() {
        DataType::Boolean => column.as_boolean().value(row).to_string(),
        DataType::Int8 => column.as_primitive::<Int8Type>().value(row).to_string(),
        DataType::Int32 => column.as_primitive::<Int32Type>().value(row).to_string(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).to_string(),
        _ => {
            let words = column.as_dictionary::<Int8Type>();
            words
                .values()
                .as_string::<i32>()
                .value(words.key(row).unwrap())
                .to_owned()
        }
    }
}

/// Each row with its cells between spaces. The stream's framing is checked on the way.
async fn exported(client: &mut Client, request: ExportRequest) -> Vec<String> {
    let first_game = request.first_game;
    let responses = collect(client.export(request).await).await;
    let mut rows = Vec::new();
    let total = batch(&responses[0]).num_rows() + responses[0].remaining_row_count as usize;
    for response in &responses {
        let batch = batch(response);
        assert_eq!(
            (response.row_count as usize, response.first_game),
            (batch.num_rows(), first_game)
        );
        assert!(batch.num_rows() > 0 || responses.len() == 1);
        let cells = |row| Vec::from_iter(batch.columns().iter().map(|column| cell(column, row)));
        rows.extend((0..batch.num_rows()).map(|row| cells(row).join(" ")));
        assert_eq!(rows.len() + response.remaining_row_count as usize, total);
    }
    assert_eq!(rows.len(), total);
    rows
}

fn row(game: usize, step: &Move) -> String {
    let Move {
        ply,
        player,
        index,
        value,
        player_one_score: one,
        player_two_score: two,
        ..
    } = step;
    let side = ["", "left", "right"][step.side as usize];
    let margins = step
        .evaluation
        .map(|both| format!(" {} {}", both.margin_if_left, both.margin_if_right));
    format!(
        "{game} {ply} {player} {side} {index} {value} {one} {two}{}",
        margins.unwrap_or_default()
    )
}

/// The same from Trace or Review, a call to a game.
async fn replayed(client: &mut Client, games: &[Game], content: Content) -> Vec<String> {
    let mut rows = Vec::new();
    for (index, Game { nums, played }) in games.iter().cloned().enumerate() {
        if content != Content::Review {
            let evaluate = content == Content::EvaluatedLine;
            let request = TraceRequest {
                played,
                evaluate,
                ..trace(&nums, 1_000)
            };
            let responses = collect(client.trace(request).await).await;
            rows.extend(
                responses
                    .iter()
                    .flat_map(|response| &response.moves)
                    .map(|step| row(index, step)),
            );
            continue;
        }
        let request = ReviewRequest {
            nums,
            played,
            batch_size: 1_000,
            ..Default::default()
        };
        for step in collect(client.review(request).await)
            .await
            .iter()
            .flat_map(|response| &response.moves)
        {
            let played = step.played_move.unwrap();
            let (left, right) = played
                .evaluation
                .map(|both| (both.margin_if_left, both.margin_if_right))
                .unwrap();
            let stakes = ["none", "points", "game"]
                [usize::from(left != right) + usize::from((left < 0) != (right < 0))];
            let grade = ["", "best", "mistake", "blunder"][step.grade as usize];
            rows.push(format!(
                "{} {grade} {} {stakes}",
                row(index, &played),
                step.points_lost
            ));
        }
    }
    rows
}

#[tokio::test]
async fn the_rows_are_those_of_trace_and_review_from_every_row_on() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let mixed = [
        game(&[], &[]),
        game(&[1, 5, 233, 7], &[2, 2, 1, 1]),
        game(&random(9), &random_moves(4)),
        game(&[], &[]),
        game(&[i64::MAX - 1, -1], &[]),
        game(&random(7), &random_moves(6)),
        game(&[3], &[2]),
    ];
    for games in [&mixed[..], &mixed[..1], &[]] {
        for content in CONTENTS {
            let expected = replayed(&mut client, games, content).await;
            for skip in 0..=expected.len() {
                assert_eq!(
                    exported(&mut client, request(games, content, skip)).await,
                    expected[skip..]
                );
            }
            let result = client
                .export(request(games, content, expected.len() + 1))
                .await;
            assert_error(result, Code::InvalidArgument, "INVALID_SKIP_ROWS");
        }
    }
    server.idle().await;
}

#[tokio::test]
async fn games_span_responses_and_responses_span_games() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let games = [5, 60_000, 7, 9_000].map(|len| game(&random(len), &random_moves(len / 2)));
    let mut sent = 0;
    for &content in &CONTENTS[1..] {
        let expected = replayed(&mut client, &games, content).await;
        for skip in [0, 30_000] {
            assert!(
                exported(&mut client, request(&games, content, skip)).await == expected[skip..]
            );
        }
        sent += 3 * expected.len() - 30_000;
    }
    assert_eq!(server.metric(&["moves_streamed_total"]).await, sent as f64);
}

#[tokio::test]
async fn the_schema_is_fixed() {
    let server = Server::start(&[]).await;
    let words = DataType::Dictionary(DataType::Int8.into(), DataType::Utf8.into());
    let all = [
        ("game", DataType::Int32),
        ("ply", DataType::Int32),
        ("player", DataType::Int8),
        ("side", words.clone()),
        ("index", DataType::Int32),
        ("value", DataType::Int64),
        ("player_one_score", DataType::Int64),
        ("player_two_score", DataType::Int64),
        ("margin_if_left", DataType::Int64),
        ("margin_if_right", DataType::Int64),
        ("grade", words.clone()),
        ("points_lost", DataType::Int64),
        ("stakes", words),
    ];
    for (content, count) in CONTENTS.into_iter().zip([8, 8, 10, 13]) {
        let responses = collect(server.client().await.export(request(&[], content, 0)).await).await;
        let schema = batch(&responses[0]).schema();
        let fields = schema
            .fields()
            .iter()
            .map(|field| (&**field.name(), field.data_type().clone()));
        assert_eq!(Vec::from_iter(fields), all[..count]);
        assert!(schema.fields().iter().all(|field| !field.is_nullable()));
    }
}

#[tokio::test]
async fn ten_thousand_games_take_one_call() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let mut games = Vec::from_iter(random(200_000).chunks(20).map(|nums| game(nums, &[])));
    let rows = exported(&mut client, request(&games, Content::Line, 0)).await;
    assert!(rows.len() == 200_000 && rows[199_999].starts_with("9999 20 2 "));
    games.push(Game::default());
    let result = client.export(request(&games, Content::Line, 0)).await;
    assert_error(result, Code::ResourceExhausted, "REQUEST_TOO_LARGE");
}

#[tokio::test]
async fn a_bad_game_refuses_the_call_by_its_index() {
    let server = Server::start(&["--max-numbers=6"]).await;
    let mut client = server.client().await;
    let good = game(&[1, 2], &[1]);
    for (bad, code, reason, start) in [
        (
            game(&[1], &[1, 1]),
            Code::InvalidArgument,
            "TOO_MANY_MOVES",
            "games[2]: more moves",
        ),
        (
            game(&[1], &[3]),
            Code::InvalidArgument,
            "INVALID_SIDE",
            "games[2]: played[0] is 3",
        ),
        (
            game(&[i64::MIN], &[]),
            Code::OutOfRange,
            "SCORE_OVERFLOW",
            "games[2]: the absolute",
        ),
        (
            game(&[0; 3], &[]),
            Code::ResourceExhausted,
            "REQUEST_TOO_LARGE",
            "the request takes 7 numbers",
        ),
    ] {
        for content in CONTENTS.into_iter().chain([Content::Result]) {
            let request = request(&[good.clone(), good.clone(), bad.clone()], content, 0);
            let status = assert_error(client.export(request).await, code, reason);
            assert!(status.message().starts_with(start), "{status:?}");
        }
    }
    for (content, skip_rows, reason) in [
        (5, 0, "UNKNOWN_CONTENT"),
        (-1, 0, "UNKNOWN_CONTENT"),
        (0, -1, "INVALID_SKIP_ROWS"),
        (0, i64::MAX, "INVALID_SKIP_ROWS"),
    ] {
        let games = vec![good.clone()];
        let result = client
            .export(ExportRequest {
                games,
                content,
                skip_rows,
                first_game: 0,
            })
            .await;
        assert_error(result, Code::InvalidArgument, reason);
    }
    server.idle().await;
}

#[tokio::test]
async fn games_are_numbered_from_first_game_in_rows_and_in_errors() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let (good, bad) = (game(&[4, 4], &[1]), game(&[], &[1]));
    for content in CONTENTS.into_iter().chain([Content::Result]) {
        let from = |first_game, last: &Game| ExportRequest {
            first_game,
            ..request(&[good.clone(), last.clone()], content, 0)
        };
        for first in [7, i32::MAX - 1] {
            let rows = exported(&mut client, from(first, &good)).await;
            let games = rows.iter().map(|row| row.split(' ').next()?.parse().ok());
            assert_eq!(Vec::from_iter(games), [Some(first), Some(first + 1)]);
        }
        let status = client.export(from(7, &bad)).await.unwrap_err();
        assert!(status.message().starts_with("games[8]: "), "{status:?}");
        assert_eq!(
            status.get_details_error_info().unwrap().metadata["game"],
            "8"
        );
        for first in [-1, i32::MAX] {
            let result = client.export(from(first, &good)).await;
            assert_error(result, Code::InvalidArgument, "INVALID_FIRST_GAME");
        }
    }
}

#[tokio::test]
async fn rows_are_made_as_they_are_read_in_the_memory_of_one_game() {
    // All the games at once would take 24 MB.
    let server = Server::start(&["--memory-budget=12MiB"]).await;
    let games = vec![game(&[1; 50_000], &[]); 20];
    let stream = server
        .client()
        .await
        .export(request(&games, Content::Line, 0))
        .await
        .unwrap();
    server
        .until(&["moves_streamed_total"], |rows| rows > 50_000.0)
        .await;
    assert!(server.metric(&[BUDGET_USED]).await > 24.0 * 50_000.0);
    assert!(server.metric(&["moves_streamed_total"]).await < 200_000.0);
    let (responses, end) = drain(stream.into_inner()).await;
    end.unwrap();
    assert_eq!(
        responses
            .iter()
            .map(|response| batch(response).num_rows())
            .sum::<usize>(),
        1_000_000
    );
    server.idle().await;
}

#[tokio::test]
async fn results_are_those_of_predict_and_resume_anywhere() {
    use game_analyzer::proto::{BatchPredictRequest, batch_result::Outcome};
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let (nums, moves) = (random(10_020), random_moves(10_020));
    let mut games = Vec::from_iter(
        (2..10_000).map(|i| game(&nums[i..][..i % 7], &moves[i..][..(i % 7).min(i % 3)])),
    );
    games.extend([game(&[1, 1], &[]), game(&[i64::MAX], &[])]);
    let batch_request = BatchPredictRequest {
        games: games.clone(),
    };
    let results = client
        .batch_predict(batch_request)
        .await
        .unwrap()
        .into_inner()
        .results;
    let expected = Vec::from_iter(results.into_iter().enumerate().map(|(game, result)| {
        let Some(Outcome::Prediction(it)) = result.outcome else {
            panic!("{result:?}")
        };
        let (one, two) = (it.player_one_score, it.player_two_score);
        let side = ["none", "left", "right"][it.best_side as usize];
        format!(
            "{game} {} {} {} {one} {two} {side}",
            it.winner, it.tied, it.margin
        )
    }));
    for skip in [0, 1, 7_000, 10_000] {
        let rows = exported(&mut client, request(&games, Content::Result, skip)).await;
        assert_eq!(rows, expected[skip..]);
    }
    let past = client
        .export(request(&games, Content::Result, 10_001))
        .await;
    assert_error(past, Code::InvalidArgument, "INVALID_SKIP_ROWS");
    assert_eq!(server.metric(&["moves_streamed_total"]).await, 0.0);

    let empty = collect(client.export(request(&[], Content::Result, 0)).await).await;
    let schema = batch(&empty[0]).schema();
    let columns = (schema.fields().iter())
        .map(|it| format!("{} {} {}", it.name(), it.data_type(), it.is_nullable()));
    assert_eq!(
        Vec::from_iter(columns),
        [
            "game Int32 false",
            "winner Int8 false",
            "tied Boolean false",
            "margin Int64 false",
            "player_one_score Int64 false",
            "player_two_score Int64 false",
            "best_side Dictionary(Int8, Utf8) false"
        ]
    );
}
