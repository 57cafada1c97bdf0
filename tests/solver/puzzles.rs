//! Dealt arrays, held to their definitions.

use game_analyzer::Difficulty::{Easy, Hard, Medium};
use game_analyzer::{Position, Side, deal, trace};

use crate::oracle::Oracle;

/// The mover's gain over a fixed series of moves, which ends early if the numbers do.
fn gain(mut nums: &[i64], sides: &[Side]) -> i64 {
    let taken = sides.iter().map(|side| match side {
        Side::Left => nums.split_off_first(),
        Side::Right => nums.split_off_last(),
    });
    let signs = [1, -1, 1];
    taken
        .zip(signs)
        .map(|(number, sign)| sign * number.unwrap_or(&0))
        .sum()
}

fn one_ahead(nums: &[i64], side: Side) -> i64 {
    gain(nums, &[side])
}

fn three_ahead(nums: &[i64], side: Side) -> i64 {
    let both = |then: &dyn Fn(Side) -> i64| (then(Side::Left), then(Side::Right));
    let (left, right) = both(&|reply| {
        let (left, right) = both(&|third| gain(nums, &[side, reply, third]));
        left.max(right)
    });
    left.min(right)
}

/// Plays the whole game as player one against the optimal line.
fn wins(nums: &[i64], worth: fn(&[i64], Side) -> i64) -> bool {
    let mut position = Position::new(nums.to_vec()).unwrap();
    for ply in 0..nums.len() {
        let worth = |side| worth(position.remaining(), side);
        let side = match ply % 2 {
            0 if worth(Side::Right) > worth(Side::Left) => Side::Right,
            0 => Side::Left,
            _ => trace(&position).next().unwrap().side,
        };
        position = position.after(&[side]).unwrap();
    }
    position.scores().one >= position.scores().two
}

#[test]
fn every_length_range_and_difficulty_meets_its_definition() {
    for (seed, length) in (0..).zip(8..=64) {
        for max_value in [9, 99, 1_000_000] {
            for difficulty in [Easy, Medium, Hard] {
                let nums = deal(length, max_value, difficulty, seed).unwrap();
                assert_eq!(nums.len(), length as usize);
                assert!(nums.iter().all(|n| (1..=max_value.into()).contains(n)));
                assert!(Oracle::new(&nums).margin(&[]) > 0, "{nums:?}");
                let found = match (wins(&nums, one_ahead), wins(&nums, three_ahead)) {
                    (true, _) => Easy,
                    (false, true) => Medium,
                    (false, false) => Hard,
                };
                assert_eq!(found, difficulty, "{nums:?}");
            }
        }
    }
}

#[test]
fn the_arrays_are_the_same_in_every_release() {
    let dealt = [
        deal(8, 9, Easy, 0),
        deal(12, 99, Medium, 1),
        deal(9, 1_000_000, Hard, u64::MAX),
    ];
    let expected: [&[i64]; 3] = [
        &[8, 4, 1, 9, 1, 3, 2, 7],
        &[75, 37, 44, 95, 21, 59, 46, 19, 32, 88, 51, 53],
        &[
            532794, 997833, 752299, 49054, 489865, 745874, 21556, 37, 502857,
        ],
    ];
    assert_eq!(dealt.map(Result::unwrap), expected);
}

#[test]
fn settings_out_of_range_are_named() {
    for (length, max_value, expected) in [
        (7, 99, "length is 7, but must be from 8 to 64"),
        (65, 99, "length is 65, but must be from 8 to 64"),
        (8, 8, "max_value is 8, but must be from 9 to 1000000"),
        (
            8,
            1_000_001,
            "max_value is 1000001, but must be from 9 to 1000000",
        ),
    ] {
        let error = deal(length, max_value, Easy, 0).unwrap_err();
        assert_eq!(error.to_string(), expected);
    }
}
