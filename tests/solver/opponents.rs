//! The levels of `choose_move`.

use game_analyzer::Level::{self, *};
use game_analyzer::{Position, Side, choose_move, trace};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::oracle::Oracle;

const LEVELS: [Level; 5] = [Beginner, Easy, Medium, Hard, Perfect];

/// A whole game, with player one at the first level and player two at the second.
fn play(nums: &[i64], levels: [Level; 2], seed: u64) -> Vec<Side> {
    let (mut position, mut moves) = (Position::new(nums.to_vec()).unwrap(), Vec::new());
    while let Some(side) = choose_move(&position, levels[moves.len() % 2], seed) {
        position = position.after(&[side]).unwrap();
        moves.push(side);
    }
    assert_eq!(moves.len(), nums.len());
    moves
}

#[test]
fn each_level_loses_fewer_points_than_the_one_below_and_perfect_none() {
    let mut rng = StdRng::seed_from_u64(1);
    // For each level: the points lost as player one and as player two, and the wins as player one.
    let mut totals = [[0; 3]; 5];
    for seed in 0..1_000 {
        let nums: Vec<i64> = (0..14).map(|_| rng.random_range(1..=99)).collect();
        let oracle = Oracle::new(&nums);
        for (level, total) in LEVELS.into_iter().zip(&mut totals) {
            let as_one = oracle.margin(&play(&nums, [level, Perfect], seed));
            let as_two = oracle.margin(&play(&nums, [Perfect, level], seed));
            total[0] += (oracle.margin(&[]) - as_one) / 2;
            total[1] += (as_two - oracle.margin(&[])) / 2;
            total[2] += i64::from(as_one >= 0);
        }
    }
    let is_better = |a: &[i64; 3], b: &[i64; 3]| a[0] > b[0] && a[1] > b[1] && a[2] < b[2];
    assert!(totals.is_sorted_by(is_better), "{totals:?}");
    assert_eq!(totals[4], [0, 0, 1_000]);
}

#[test]
fn perfect_plays_the_line_of_trace_even_where_moves_tie() {
    let mut rng = StdRng::seed_from_u64(2);
    for seed in 0..300 {
        let nums: Vec<i64> = (0..seed % 13).map(|_| rng.random_range(-2..=2)).collect();
        let line = trace(&Position::new(nums.clone()).unwrap()).map(|step| step.side);
        assert_eq!(play(&nums, [Perfect; 2], seed), line.collect::<Vec<_>>());
    }
}

#[test]
fn small_mistakes_are_likelier_than_large_ones() {
    // The range is 99 in each, and the mistake is to take the right end.
    let mistakes = |nums: [i64; 4]| {
        let start = Position::new(nums.to_vec()).unwrap();
        let errs = |&seed: &u64| choose_move(&start, Medium, seed) == Some(Side::Right);
        (0..2_000).filter(errs).count()
    };
    let counts = [[1, 1, 100, 1], [1, 1, 100, 60], [1, 1, 100, 95]].map(mistakes);
    assert!(counts.is_sorted_by(|a, b| a + 200 < *b), "{counts:?}");
}

#[test]
fn the_moves_are_the_same_in_every_release() {
    let big = i64::MAX / 5;
    let games = [
        (
            &[31, 4, 15, 92, 65, 35, 89, 79, 32, 38, 46, 26, 43, 83][..],
            7,
        ),
        (&[big, 3, -big, -9, big, 0, -big], u64::MAX),
    ];
    let letters = games.map(|(nums, seed)| {
        let moves = LEVELS.map(|level| play(nums, [level; 2], seed));
        let letter = |side: &Side| if *side == Side::Left { 'L' } else { 'R' };
        moves
            .map(|moves| String::from_iter(moves.iter().map(letter)))
            .join(" ")
    });
    assert_eq!(
        letters,
        [
            "LRLRLLLRRLRLRL RRLRLLLRRLRRRL RRLRLLLRLLRLLL RRLRLLLRLLLLRL RRLRRRRRRRLLLL",
            "LLLRRRL LLLRRRL LLLRRRL LLLRRRL LLLRLLL"
        ]
    );
}
