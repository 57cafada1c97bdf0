//! What each RPC answers.

use game_analyzer::proto::{batch_result::Outcome, *};
use prost::Message;

use crate::support::{Server, collect, random, random_moves};
use crate::{predict, trace};

fn evaluation(margin_if_left: i64, margin_if_right: i64) -> Option<Evaluation> {
    Some(Evaluation {
        margin_if_left,
        margin_if_right,
    })
}

#[tokio::test]
async fn predict_fills_every_field() {
    let server = Server::start(&[]).await;
    let mut request = predict(&[1, 5, 233, 7]);
    request.push_played(Side::Right);
    let expected = Prediction {
        winner: Player::Two.into(),
        tied: false,
        margin: -222,
        player_one_score: 12,
        player_two_score: 234,
        next_player: Player::Two.into(),
        best_side: Side::Right.into(),
        evaluation: evaluation(234, -222),
    };
    let mut client = server.client().await;
    for algorithm in 0..=5 {
        request.algorithm = algorithm;
        let response = client.predict(request.clone()).await.unwrap();
        assert_eq!(response.get_ref().prediction, Some(expected));
    }
}

#[tokio::test]
async fn an_empty_or_finished_game_has_a_result_and_no_moves() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (nums, played, score) in [(vec![], vec![], 0), (vec![4, 4], vec![2, 2], 4)] {
        let prediction = Some(Prediction {
            winner: Player::One.into(),
            tied: true,
            player_one_score: score,
            player_two_score: score,
            ..Default::default()
        });
        let request = PredictRequest {
            played: played.clone(),
            ..predict(&nums)
        };
        assert_eq!(
            client.predict(request).await.unwrap().get_ref().prediction,
            prediction
        );
        let responses = collect(
            client
                .trace(TraceRequest {
                    played,
                    ..trace(&nums, 0)
                })
                .await,
        )
        .await;
        assert_eq!(
            responses,
            [TraceResponse {
                prediction,
                ..Default::default()
            }]
        );
    }
}

/// Predict fuses while it decodes, and Trace does not.
#[tokio::test]
async fn predict_and_trace_agree_at_every_size() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let rising = (0..10_000).collect();
    for nums in [1, 2, 3, 20, 2_047, 2_048, 2_049, 50_000]
        .map(random)
        .into_iter()
        .chain([rising])
    {
        let prediction = client
            .predict(predict(&nums))
            .await
            .unwrap()
            .into_inner()
            .prediction;
        let responses = collect(client.trace(trace(&nums, 1_000)).await).await;
        assert_eq!(responses[0].prediction, prediction);
        let (prediction, last) = (
            prediction.unwrap(),
            responses.last().unwrap().moves.last().unwrap(),
        );
        assert_eq!(responses[0].moves[0].side, prediction.best_side);
        assert_eq!(last.player_one_score, prediction.player_one_score);
        assert_eq!(last.player_two_score, prediction.player_two_score);
    }
}

#[tokio::test]
async fn a_trace_starts_after_the_played_moves_and_evaluates_on_request() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let mut request = TraceRequest {
        played: vec![1, 1],
        ..trace(&[1, 5, 233, 7], 1)
    };
    let mut expected = Move {
        ply: 3,
        player: Player::One.into(),
        side: Side::Left.into(),
        index: 2,
        value: 233,
        player_one_score: 234,
        player_two_score: 5,
        evaluation: None,
    };
    assert_eq!(
        collect(client.trace(request.clone()).await).await[0].moves,
        [expected]
    );
    (request.evaluate, expected.evaluation) = (true, evaluation(222, -230));
    assert_eq!(
        collect(client.trace(request).await).await[0].moves,
        [expected]
    );
}

#[tokio::test]
async fn review_grades_moves_and_sums_them_up() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let mut request = ReviewRequest {
        nums: vec![1, 5, 233, 7],
        played: vec![2, 2, 1],
        batch_size: 10,
        ..Default::default()
    };
    let [response] = &collect(client.review(request.clone()).await).await[..] else {
        panic!()
    };
    let grades: Vec<_> = response
        .moves
        .iter()
        .map(|step| (step.grade(), step.points_lost))
        .collect();
    assert_eq!(
        grades,
        [(Grade::Blunder, 222), (Grade::Best, 0), (Grade::Mistake, 4)]
    );
    let stakes = Vec::from_iter(response.moves.iter().map(ReviewedMove::stakes));
    assert_eq!(stakes, [Stakes::Game, Stakes::Game, Stakes::Points]);
    assert_eq!(
        response.moves[0].played_move.unwrap().evaluation,
        evaluation(222, -222)
    );
    let summary = response.summary.unwrap();
    assert_eq!(
        (
            summary.before.unwrap().margin,
            summary.after.unwrap().margin
        ),
        (222, -230)
    );
    let one = PlayerSummary {
        points_lost: 226,
        best_count: 0,
        mistake_count: 1,
        blunder_count: 1,
        decision_count: 2,
    };
    let two = PlayerSummary {
        best_count: 1,
        decision_count: 1,
        ..Default::default()
    };
    assert_eq!(
        (summary.player_one, summary.player_two),
        (Some(one), Some(two))
    );

    for (nums, played) in [
        (request.nums, request.played),
        (random(3_000), random_moves(2_500)),
    ] {
        request = ReviewRequest {
            nums,
            played,
            ..Default::default()
        };
        let summary = collect(client.review(request.clone()).await).await[0].summary;
        request.summary_only = true;
        let responses = collect(client.review(request).await).await;
        assert_eq!(
            responses,
            [ReviewResponse {
                summary,
                ..Default::default()
            }]
        );
    }
}

#[tokio::test]
async fn a_bad_game_fails_alone_with_the_error_of_predict() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let games = [
        (vec![1, 5, 2], vec![]),
        (vec![1], vec![1, 1]),
        (vec![], vec![]),
        (vec![i64::MIN], vec![]),
        (vec![1, 2], vec![0]),
        (vec![6, 2, 8, 11], vec![1]),
    ];
    let games = games.map(|(nums, played)| Game { nums, played }).to_vec();
    let batch = client
        .batch_predict(BatchPredictRequest {
            games: games.clone(),
        })
        .await
        .unwrap();
    let mut expected = Vec::new();
    for Game { nums, played } in games {
        let outcome = Some(
            match client
                .predict(PredictRequest {
                    nums,
                    played,
                    algorithm: 0,
                })
                .await
            {
                Ok(response) => Outcome::Prediction(response.get_ref().prediction.unwrap()),
                Err(status) => Outcome::Failure(Failure {
                    code: status.code().into(),
                    reason: crate::support::reason(&status),
                    message: status.message().to_owned(),
                }),
            },
        );
        expected.push(BatchResult { outcome });
    }
    assert_eq!(batch.get_ref().results, expected);
}

#[tokio::test]
async fn the_largest_unary_replies_fit_a_default_client() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let games = vec![
        Game {
            nums: vec![1],
            played: vec![i32::MIN]
        };
        10_000
    ];
    let batch = client
        .batch_predict(BatchPredictRequest { games })
        .await
        .unwrap()
        .into_inner();
    let failed = |result: &&BatchResult| matches!(result.outcome, Some(Outcome::Failure(_)));
    assert_eq!(batch.results.iter().filter(failed).count(), 10_000);

    let nums = random(500).iter().map(|number| number << 34).collect();
    let table = client
        .explain(ExplainRequest { nums })
        .await
        .unwrap()
        .into_inner();
    assert!((1 << 20..4 << 20).contains(&table.encoded_len()));
}

#[tokio::test]
async fn explain_returns_the_table() {
    let server = Server::start(&[]).await;
    let request = ExplainRequest {
        nums: vec![1, 5, 2],
    };
    let response = server
        .client()
        .await
        .explain(request)
        .await
        .unwrap()
        .into_inner();
    let block = |start, length, worth| Block {
        start,
        length,
        worth,
    };
    let [left, peak, right] = [(0, 1), (1, 5), (2, 2)].map(|(at, it)| Some(block(at, 1, it)));
    assert_eq!(response.fusions, [Fusion { left, peak, right }]);
    assert_eq!(response.blocks, [block(0, 3, -2)]);
    let rows: Vec<_> = response.rows.into_iter().map(|row| row.leads).collect();
    assert_eq!(rows, [vec![1, 4, -2], vec![5, 3], vec![2]]);
    assert_eq!(response.prediction.unwrap().margin, -2);
}
