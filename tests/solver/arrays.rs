//! Arrays and move sequences to test on.

use game_analyzer::Side;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Every sequence of exactly `len` letters.
pub fn sequences<T: Copy>(alphabet: &[T], len: usize) -> impl Iterator<Item = Vec<T>> {
    let base = alphabet.len();
    (0..base.pow(len as u32)).map(move |code| {
        (0..len)
            .map(|i| alphabet[code / base.pow(i as u32) % base])
            .collect()
    })
}

pub fn sides(letters: &str) -> Vec<Side> {
    let side = |letter| {
        if letter == 'L' {
            Side::Left
        } else {
            Side::Right
        }
    };
    letters.chars().map(side).collect()
}

/// Random, sorted, V-shaped and cascading arrays, of wide, tie-heavy and near-limit values.
pub fn array(max_len: usize) -> impl Strategy<Value = Vec<i64>> {
    let values = prop_oneof![
        vec(-1000..=1000i64, 0..=max_len),
        vec(-1..=1i64, 0..=max_len),
        vec(0..=3i64, 0..=max_len),
        vec(any::<i32>().prop_map(i64::from), 0..=max_len).prop_map(stretch_to_limit),
        vec(
            prop_oneof![5 => Just(0), 1 => -2..=2i64],
            0..=max_len.min(12)
        )
        .prop_map(stretch_to_limit),
    ];
    (values, 0..6).prop_map(|(mut nums, shape)| {
        let half = nums.len() / 2;
        match shape {
            0 => nums.sort(),
            1 => nums.sort_by(|a, b| b.cmp(a)),
            2 => {
                nums[..half].sort_by(|a, b| b.cmp(a));
                nums[half..].sort();
            }
            3 if half > 0 => {
                nums.sort();
                nums.rotate_left(1);
            }
            _ => {}
        }
        nums
    })
}

/// Scales so that the absolute values sum to exactly `i64::MAX`.
fn stretch_to_limit(mut nums: Vec<i64>) -> Vec<i64> {
    let magnitude: i64 = nums.iter().map(|n| n.abs()).sum();
    if magnitude > 0 {
        nums.iter_mut().for_each(|n| *n *= i64::MAX / magnitude);
        nums[0] += i64::MAX % magnitude * if nums[0] < 0 { -1 } else { 1 };
    }
    nums
}

/// An array and some moves on it; half of the games are finished.
pub fn game(max_len: usize) -> impl Strategy<Value = (Vec<i64>, Vec<Side>)> {
    let side = prop_oneof![Just(Side::Left), Just(Side::Right)];
    (array(max_len), vec(side, 0..=2 * max_len)).prop_map(|(nums, mut moves)| {
        moves.truncate(nums.len());
        (nums, moves)
    })
}
