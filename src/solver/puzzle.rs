//! Puzzles: arrays that player one can win, graded by how far ahead a player must look.

use std::ops::RangeInclusive;

use super::{Checkpoint, fusion::larger_end, predict, random::Random};
use crate::game::{Error, Player, Position};

const LENGTHS: RangeInclusive<i32> = 8..=64;
const MAX_VALUES: RangeInclusive<i32> = 9..=1_000_000;

/// Measured by two simple players, each as player one against optimal play.
/// A tie counts as their win, and both go left where the sides look equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Difficulty {
    /// Looking one move ahead wins: that is, always taking the larger end.
    Easy,
    /// Looking one move ahead loses, and looking three ahead wins.
    #[default]
    Medium,
    /// Both lose.
    Hard,
}

/// Makes an array of `length` numbers from 1 to `max_value`, which player one
/// wins by at least a point. The same arguments give the same array in every release.
///
/// # Errors
///
/// [`Error::InvalidDeal`] unless `length` is from 8 to 64, and `max_value` from 9 to 1,000,000.
pub fn deal(
    length: i32,
    max_value: i32,
    difficulty: Difficulty,
    seed: u64,
) -> Result<Vec<i64>, Error> {
    try_deal(length, max_value, difficulty, seed, &|| Ok(()))
}

pub(crate) fn try_deal<E: From<Error>>(
    length: i32,
    max_value: i32,
    difficulty: Difficulty,
    seed: u64,
    checkpoint: Checkpoint<E>,
) -> Result<Vec<i64>, E> {
    check("length", length, LENGTHS)?;
    check("max_value", max_value, MAX_VALUES)?;
    let mut random = Random::new(seed, 0);
    loop {
        checkpoint()?;
        let nums = (0..length).map(|_| 1 + random.draw(max_value as u128 - 1) as i64);
        let start = Position::new(nums.collect())?;
        if predict(&start).margin() > 0 && difficulty.fits(&start) {
            return Ok(start.remaining().to_vec());
        }
    }
}

fn check(name: &'static str, value: i32, range: RangeInclusive<i32>) -> Result<(), Error> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(Error::InvalidDeal { name, value, range }),
    }
}

impl Difficulty {
    fn fits(self, start: &Position) -> bool {
        let wins = |depth| wins_by_looking_ahead(start.clone(), depth);
        match self {
            Self::Easy => wins(1),
            Self::Medium => !wins(1) && wins(3),
            Self::Hard => !wins(1) && !wins(3),
        }
    }
}

fn wins_by_looking_ahead(mut position: Position, depth: u32) -> bool {
    while !position.remaining().is_empty() {
        let [left, right] = gains(position.remaining(), depth);
        position.take(larger_end(left, right));
        // An optimal opponent never lets a lost game be won back.
        let prediction = predict(&position);
        match prediction.next {
            Some(reply) if prediction.winner() == Player::One => position.take(reply.best_side),
            _ => return prediction.winner() == Player::One,
        };
    }
    true
}

/// What the left and the right move gain on the opponent over `depth` moves.
fn gains(nums: &[i64], depth: u32) -> [i64; 2] {
    let ends = [nums.split_first(), nums.split_last()];
    ends.map(|end| match end.filter(|_| depth > 0) {
        Some((taken, rest)) => {
            let [left, right] = gains(rest, depth - 1);
            taken - left.max(right)
        }
        None => 0,
    })
}
