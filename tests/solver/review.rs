//! Evaluations and grades of played games.

use game_analyzer::{Grade, Position, Side, evaluate, predict, review, trace};
use proptest::prelude::*;

use crate::arrays::{array, game, seeded, sequences, sides};
use crate::oracle::Oracle;

fn check(nums: &[i64], oracle: &Oracle, moves: &[Side]) {
    let start = Position::new(nums.to_vec()).unwrap();
    let reviewed = review(&start, moves.to_vec()).unwrap();
    let summary = reviewed.summary();
    assert_eq!(reviewed.len(), moves.len());
    let (mut lost, mut counts) = ([0i128; 2], [[0; 3]; 2]);
    let mut decisions = [0; 2];
    for (ply, step) in reviewed.enumerate() {
        let (before, after) = (oracle.scores(&moves[..ply]), oracle.scores(&moves[..=ply]));
        let loss = before[ply % 2] - after[ply % 2];
        let grade = match (loss, (before[0] >= before[1]) == (after[0] >= after[1])) {
            (0, _) => Grade::Best,
            (_, true) => Grade::Mistake,
            (_, false) => Grade::Blunder,
        };
        assert_eq!(
            (step.evaluation, step.grade, i128::from(step.points_lost)),
            (oracle.evaluation(&moves[..ply]), grade, loss),
            "{nums:?} played {moves:?}, ply {ply}"
        );
        let [left, right] =
            [Side::Left, Side::Right].map(|side| oracle.scores(&[&moves[..ply], &[side]].concat()));
        decisions[ply % 2] += usize::from(left != right);
        lost[ply % 2] += loss;
        counts[ply % 2][grade as usize] += 1;
    }
    for (i, player) in [summary.player_one, summary.player_two].iter().enumerate() {
        assert_eq!(i128::from(player.points_lost), lost[i].min(i64::MAX.into()));
        assert_eq!(
            [
                player.best_count,
                player.mistake_count,
                player.blunder_count
            ],
            counts[i]
        );
        assert_eq!(player.decision_count, decisions[i]);
    }
    assert_eq!(summary.before, predict(&start));
    assert_eq!(summary.after.margin(), oracle.margin(moves));
    let (one, two) = (
        summary.player_one.points_lost,
        summary.player_two.points_lost,
    );
    if one.max(two) < i64::MAX {
        let expected = i128::from(summary.before.margin()) - 2 * i128::from(one - two);
        assert_eq!(i128::from(summary.after.margin()), expected);
    }
}

#[test]
fn every_move_sequence_on_every_small_array() {
    for nums in (0..=6).flat_map(|len| sequences(&[-1, 0, 2], len)) {
        let oracle = Oracle::new(&nums);
        for moves in (0..=nums.len()).flat_map(|len| sequences(&[Side::Left, Side::Right], len)) {
            check(&nums, &oracle, &moves);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn shaped_games((nums, moves) in game(80)) {
        check(&nums, &Oracle::new(&nums), &moves);
    }

    #[test]
    fn an_optimal_line_is_all_best(nums in array(300)) {
        let start = Position::new(nums).unwrap();
        let line = trace(&start).map(|step| step.side).collect();
        prop_assert!(review(&start, line).unwrap().all(|step| step.grade == Grade::Best));
    }
}

#[test]
fn the_greedy_move_is_a_blunder() {
    let start = Position::new(vec![1, 5, 233, 7]).unwrap();
    let step = review(&start, sides("R")).unwrap().next().unwrap();
    assert_eq!((step.grade, step.points_lost), (Grade::Blunder, 222));
}

#[test]
fn a_plateau_is_fused_alike_at_both_ends() {
    let nums = [0, 1, 1, 1, 0, 0];
    check(&nums, &Oracle::new(&nums), &sides("RLLLLL"));
}

#[test]
fn summed_losses_are_capped() {
    let nums = [1 << 62, 0, 0, 0, 0];
    check(&nums, &Oracle::new(&nums), &sides("RRRR"));
    let start = Position::new(nums.to_vec()).unwrap();
    let summary = review(&start, sides("RRRR")).unwrap().summary();
    assert_eq!(summary.player_one.points_lost, i64::MAX);
    assert_eq!(summary.after.margin(), 1 << 62);
}

#[test]
fn too_many_moves_are_an_error() {
    let start = Position::new(vec![1]).unwrap();
    assert!(evaluate(&start, &sides("LL")).is_err());
    assert!(review(&start, sides("LL")).is_err());
}
