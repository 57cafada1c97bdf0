//! ChooseMove and Deal.

use game_analyzer::proto::*;
use game_analyzer::{Position, choose_move, deal};
use tonic::Code::InvalidArgument;

use crate::predict;
use crate::support::{Server, assert_error, collect, random, side};

#[tokio::test]
async fn each_level_moves_as_the_library_does_and_tells_the_outcome() {
    use game_analyzer::Level::*;
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let nums = random(15);
    for (level, known) in (0..).zip([Perfect, Beginner, Easy, Medium, Hard, Perfect, Greedy]) {
        let (mut position, mut played) = (Position::new(nums.clone()).unwrap(), Vec::new());
        let mut moves = Vec::new();
        while let Some(expected) = choose_move(&position, known, 7) {
            let request = ChooseMoveRequest {
                nums: nums.clone(),
                played: played.clone(),
                level,
                seed: 7,
            };
            let reply = client.choose_move(request).await.unwrap().into_inner();
            assert_eq!(side(reply.chosen_move.unwrap().side), expected);
            played.push(reply.chosen_move.unwrap().side);
            position = position.after(&[expected]).unwrap();
            let after = PredictRequest {
                played: played.clone(),
                ..predict(&nums)
            };
            let after = client.predict(after).await.unwrap().into_inner();
            assert_eq!(reply.prediction, after.prediction);
            moves.push(reply.chosen_move);
        }
        let request = ReviewRequest {
            nums: nums.clone(),
            played,
            batch_size: 99,
            ..Default::default()
        };
        let review = collect(client.review(request).await).await;
        assert!(review[0].moves.iter().map(|it| it.played_move).eq(moves));
    }
}

#[tokio::test]
async fn a_deal_is_that_of_the_library_and_has_its_prediction() {
    use game_analyzer::Difficulty::*;
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for ((length, max_value, difficulty), expected) in [
        ((0, 0, 0), deal(12, 99, Medium, 5)),
        ((8, 9, 1), deal(8, 9, Easy, 5)),
        ((64, 0, 2), deal(64, 99, Medium, 5)),
        ((9, 1_000_000, 3), deal(9, 1_000_000, Hard, 5)),
    ] {
        let request = DealRequest {
            length,
            max_value,
            difficulty,
            seed: 5,
        };
        let reply = client.deal(request).await.unwrap().into_inner();
        assert_eq!(reply.nums, expected.unwrap());
        let predicted = client.predict(predict(&reply.nums)).await.unwrap();
        assert_eq!(reply.prediction, predicted.get_ref().prediction);
    }
}

#[tokio::test]
async fn wrong_requests_name_their_cause() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (played, level, reason) in [
        (vec![], 7, "UNKNOWN_LEVEL"),
        (vec![1], 1, "GAME_OVER"),
        (vec![1, 1], 1, "TOO_MANY_MOVES"),
        (vec![3], 1, "INVALID_SIDE"),
    ] {
        let request = ChooseMoveRequest {
            nums: vec![4],
            played,
            level,
            seed: 0,
        };
        assert_error(client.choose_move(request).await, InvalidArgument, reason);
    }
    for (length, max_value, difficulty, cause) in [
        (-1, 0, 0, "length is -1"),
        (0, 8, 0, "max_value is 8"),
        (0, 0, 4, "difficulty 4"),
    ] {
        let request = DealRequest {
            length,
            max_value,
            difficulty,
            seed: 0,
        };
        let status = assert_error(client.deal(request).await, InvalidArgument, "INVALID_DEAL");
        assert!(status.message().starts_with(cause), "{status:?}");
    }
}
