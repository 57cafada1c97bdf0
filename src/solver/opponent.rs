//! Opponents of several strengths. Each sees both moves' margins through noise, and takes the better.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::{Choice, predict, random::Random, variant::greedy_side};
use crate::game::{Position, Side};
use crate::native::vectorized;

/// An opponent's strength. Weaker levels err more often, and all are likelier
/// to make a small mistake than a large one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Level {
    /// Noise of up to 16 times the array's range.
    Beginner,
    /// Up to 4 times.
    Easy,
    /// Up to twice.
    Medium,
    /// Up to the range.
    Hard,
    /// No noise: it plays as [`trace`](crate::trace) does.
    #[default]
    Perfect,
    /// Takes the larger end, and the left one on a tie. It is not on the scale of the others, and ignores the seed.
    Greedy,
}

/// The move that an opponent of this `level` makes, in O(n), or `None` if the game is over.
///
/// One `seed` serves a whole game. The same arguments give the same move in every release.
pub fn choose_move(position: &Position, level: Level, seed: u64) -> Option<Side> {
    let extremes = Extremes::default();
    extremes.add(position.nums());
    Some(level.choose(position, predict(position).next?, &extremes, seed))
}

/// The smallest and the largest number of an array, whose parts may be added side by side.
pub(crate) struct Extremes {
    least: AtomicI64,
    most: AtomicI64,
}

impl Default for Extremes {
    fn default() -> Self {
        Self {
            least: i64::MAX.into(),
            most: i64::MIN.into(),
        }
    }
}

impl Extremes {
    pub(crate) fn add(&self, nums: &[i64]) {
        let (least, most) = vectorized(
            #[inline(always)]
            || {
                nums.iter()
                    .fold((i64::MAX, i64::MIN), |(least, most), &it| {
                        (least.min(it), most.max(it))
                    })
            },
        );
        self.least.fetch_min(least, Relaxed);
        self.most.fetch_max(most, Relaxed);
    }

    fn range(&self) -> u64 {
        self.most.load(Relaxed).abs_diff(self.least.load(Relaxed))
    }
}

impl Level {
    /// `choice` is that of `position`, and `extremes` are those of the whole game.
    pub(crate) fn choose(
        self,
        position: &Position,
        choice: Choice,
        extremes: &Extremes,
        seed: u64,
    ) -> Side {
        if position.remaining().len() == 1 {
            return choice.best_side;
        }
        let ranges = match self {
            Self::Beginner => 16,
            Self::Easy => 4,
            Self::Medium => 2,
            Self::Hard => 1,
            Self::Perfect => 0,
            Self::Greedy => return greedy_side(position.remaining()),
        };
        let noise = ranges * u128::from(extremes.range());
        let mut random = Random::new(seed, 2 * position.ply() as u64);
        let [left, right] = [Side::Left, Side::Right].map(|side| {
            let lead = choice.player.signed(choice.evaluation.margin_if(side));
            i128::from(lead) + random.draw(noise).cast_signed()
        });
        match left.cmp(&right) {
            Ordering::Greater => Side::Left,
            Ordering::Less => Side::Right,
            Ordering::Equal => choice.best_side,
        }
    }
}
