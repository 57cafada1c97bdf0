//! Predictions and the optimal line.

use game_analyzer::{Error, Player, Position, Side, predict, trace};
use proptest::prelude::*;

use crate::arrays::{array, seeded, sequences, sides};
use crate::oracle::Oracle;

fn line(position: &Position) -> Vec<Side> {
    trace(position).map(|step| step.side).collect()
}

fn check(nums: &[i64]) {
    let oracle = Oracle::new(nums);
    let start = Position::new(nums.to_vec()).unwrap();
    let whole = line(&start);
    assert_eq!(whole.len(), nums.len());
    for ply in 0..=whole.len() {
        let (played, rest) = whole.split_at(ply);
        let position = start.after(played).unwrap();
        let prediction = predict(&position);
        let scores = [prediction.scores.one, prediction.scores.two].map(i128::from);
        assert_eq!(scores, oracle.scores(played), "{nums:?} at {ply}");
        assert_eq!(
            oracle.margin(played),
            oracle.margin(&[]),
            "{nums:?}: ply {ply} is not optimal"
        );
        assert_eq!(line(&position), rest, "{nums:?} at {ply}");
        assert_eq!(
            prediction.next.map(|next| next.best_side),
            rest.first().copied(),
            "{nums:?}"
        );
        if let Some(next) = prediction.next {
            assert_eq!(
                next.evaluation,
                oracle.evaluation(played),
                "{nums:?} at {ply}"
            );
            assert_eq!(next.player, [Player::One, Player::Two][ply % 2]);
        }
    }
}

#[test]
fn every_small_array_is_played_optimally() {
    for len in 0..=7 {
        sequences(&[-2, 0, 1, 3], len).for_each(|nums| check(&nums));
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn shaped_arrays_are_played_optimally(nums in array(80)) {
        check(&nums);
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Long enough for stretches that are copied and played out whole.
    #[test]
    fn long_stretches_are_predicted_as_short_ones(parts in prop::collection::vec(array(300), 1..=2)) {
        if let Ok(position) = Position::new(parts.concat())
            && let Some(next) = predict(&position).next
        {
            prop_assert_eq!(next.evaluation, Oracle::new(position.remaining()).evaluation(&[]));
            prop_assert_eq!(next.best_side, line(&position)[0]);
        }
    }
}

#[test]
fn the_recorded_lines_never_change() {
    #[derive(serde::Deserialize)]
    struct Case {
        nums: Vec<i64>,
        margin: i64,
        line: String,
    }
    for text in include_str!("../data/lines.jsonl").lines() {
        let case: Case = serde_json::from_str(text).unwrap();
        let start = Position::new(case.nums).unwrap();
        assert_eq!(predict(&start).margin(), case.margin, "{text}");
        assert_eq!(line(&start), sides(&case.line), "{text}");
    }
}

#[test]
fn known_traps() {
    for (nums, winner, one, two) in [
        (vec![1, 5, 233, 7], Player::One, 234, 12),
        (vec![6, 2, 8, 11], Player::One, 17, 10),
        (vec![0, 0, 7, 6, 5, 6, 1], Player::Two, 12, 13),
        (vec![1, 1], Player::One, 1, 1),
    ] {
        let got = predict(&Position::new(nums).unwrap());
        assert_eq!(
            (got.winner(), got.scores.one, got.scores.two),
            (winner, one, two)
        );
    }
}

#[test]
fn invalid_games_are_errors() {
    for nums in [
        vec![i64::MIN],
        vec![i64::MAX, -1],
        vec![i64::MIN; 2],
        vec![1 << 51; 1 << 13],
    ] {
        assert_eq!(Position::new(nums).unwrap_err(), Error::ScoreOverflow);
    }
    let error = Position::new(vec![1])
        .unwrap()
        .after(&sides("LR"))
        .unwrap_err();
    assert_eq!(
        error,
        Error::TooManyMoves {
            moves: 2,
            numbers: 1
        }
    );
}
