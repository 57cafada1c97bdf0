//! Predicts many games, the small ones eight at a time.
//!
//! Fusing a dozen numbers is mostly mispredicted branches. The quadratic table has
//! none, so games of one length fill it side by side, each in its lane of a vector.
//!
//! The lanes are `f64`, since AVX2 has no maximum of 64-bit integers. They hold only
//! integers below 2^53, which are exact.

use std::array;

use super::{Choice, Evaluation, Prediction, larger_end};
use crate::game::{Player, Scores};
use crate::native::vectorized;

const LANES: usize = 8;
/// The numbers of the longest game then sum to less than 2^53.
const NUMBER_BOUND: u64 = 1 << 48;

type Lanes = [f64; LANES];

/// The predictions of the games so far, of which some may still wait for their lanes to fill.
pub(crate) struct Batch {
    /// One for each length, from 1.
    groups: [Group; Self::MAX_LENGTH],
    predictions: Vec<Prediction>,
}

impl Batch {
    /// The most numbers in a small game.
    pub(crate) const MAX_LENGTH: usize = 32;

    pub(crate) fn with_capacity(games: usize) -> Self {
        Self {
            groups: Default::default(),
            predictions: Vec::with_capacity(games),
        }
    }

    /// The most bytes that so many games take.
    pub(crate) fn memory(games: usize) -> usize {
        games * size_of::<Prediction>()
            + games.min(Self::MAX_LENGTH) * Self::MAX_LENGTH * size_of::<Lanes>()
    }

    /// Adds a game that nobody has moved in. It is left to `predict` unless it is small.
    #[inline]
    pub(crate) fn push<E>(
        &mut self,
        nums: &[i64],
        predict: impl FnOnce() -> Result<Prediction, E>,
    ) -> Result<(), E> {
        let group = nums
            .len()
            .checked_sub(1)
            .and_then(|it| self.groups.get_mut(it));
        let place = self.predictions.len();
        let Some(group) = group.and_then(|it| it.push(place, nums).then_some(it)) else {
            self.push_prediction(predict()?);
            return Ok(());
        };
        // Holds the game's place until its group is solved.
        (self.predictions).push(Prediction::finished(Scores::default()));
        if group.len == LANES {
            group.solve(&mut self.predictions);
        }
        Ok(())
    }

    /// Adds a game that is solved already.
    pub(crate) fn push_prediction(&mut self, prediction: Prediction) {
        self.predictions.push(prediction);
    }

    /// In the order of the games.
    pub(crate) fn finish(mut self) -> Vec<Prediction> {
        for group in self.groups.iter_mut().filter(|group| group.len > 0) {
            group.solve(&mut self.predictions);
        }
        self.predictions
    }
}

/// Games of one length.
#[derive(Default)]
struct Group {
    len: usize,
    /// Where each game's prediction goes.
    places: [usize; LANES],
    sums: [i64; LANES],
    nums: Vec<Lanes>,
}

impl Group {
    /// Tells whether the numbers are small enough. If not, the next game takes their lane.
    #[inline]
    fn push(&mut self, place: usize, nums: &[i64]) -> bool {
        let (lane, mut sum, mut bits) = (self.len % LANES, 0i64, 0);
        self.nums.resize(nums.len(), Lanes::default());
        for (lanes, &number) in self.nums.iter_mut().zip(nums) {
            lanes[lane] = number as f64;
            (sum, bits) = (sum.wrapping_add(number), bits | number.unsigned_abs());
        }
        (self.places[lane], self.sums[lane]) = (place, sum);
        self.len += usize::from(bits < NUMBER_BOUND);
        bits < NUMBER_BOUND
    }

    /// Leaves the group empty.
    fn solve(&mut self, predictions: &mut [Prediction]) {
        let nums = &self.nums[..];
        let ((if_left, if_right), left_block, right_block) = vectorized(
            #[inline(always)]
            || {
                // A peak is above its left neighbour, and at least as high as its right one.
                let left = end_block(nums.iter(), |lead| lead < 0.0);
                let right = end_block(nums.iter().rev(), |lead| lead <= 0.0);
                (weigh(nums), left, right)
            },
        );
        for lane in 0..std::mem::take(&mut self.len) {
            let choice = Choice {
                player: Player::One,
                best_side: larger_end(left_block[lane], right_block[lane]),
                evaluation: Evaluation {
                    margin_if_left: if_left[lane] as i64,
                    margin_if_right: if_right[lane] as i64,
                },
            };
            predictions[self.places[lane]] = Prediction::new(self.sums[lane], choice);
        }
    }
}

/// What the first player gains on the opponent by opening at the left, and at the right.
#[inline(always)]
fn weigh(nums: &[Lanes]) -> (Lanes, Lanes) {
    // After the round for `start`, `leads[end]` is the lead of `nums[start..end]`.
    let mut leads = [Lanes::default(); Batch::MAX_LENGTH + 1];
    let mut after_left = Lanes::default();
    for (start, &first) in nums.iter().enumerate().rev() {
        after_left = leads[nums.len()];
        let mut shorter = Lanes::default();
        for (lead, &last) in leads[start + 1..].iter_mut().zip(&nums[start..]) {
            // `f64::max` would also look for NaN.
            let larger = |a, b| if a > b { a } else { b };
            shorter = each(minus(first, *lead), minus(last, shorter), larger);
            *lead = shorter;
        }
    }
    let last = nums.len() - 1;
    (minus(nums[0], after_left), minus(nums[last], leads[last]))
}

/// The worth of the block that fusion leaves at one end, from the numbers as seen from that end.
///
/// The players take them in turn. The block goes on while `is_behind` holds for its opener's
/// lead after each reply, and it is worth the least lead that the opener has had after a move.
#[inline(always)]
fn end_block<'a>(
    mut nums: impl Iterator<Item = &'a Lanes>,
    is_behind: impl Fn(f64) -> bool,
) -> Lanes {
    let mut lead = *nums.next().expect("a small game has a number");
    let mut worth = lead;
    while let (Some(&reply), Some(&next)) = (nums.next(), nums.next()) {
        lead = each(minus(lead, reply), next, |lead, next| {
            next + if is_behind(lead) { lead } else { f64::INFINITY }
        });
        worth = each(worth, lead, |a, b| if a < b { a } else { b });
    }
    worth
}

#[inline(always)]
fn minus(a: Lanes, b: Lanes) -> Lanes {
    each(a, b, |a, b| a - b)
}

#[inline(always)]
fn each(a: Lanes, b: Lanes, combine: impl Fn(f64, f64) -> f64) -> Lanes {
    array::from_fn(|lane| combine(a[lane], b[lane]))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;
    use crate::game::{Error, Position};

    const BOUND: i64 = NUMBER_BOUND as i64;

    fn alone(nums: &[i64]) -> Result<Prediction, Error> {
        Ok(crate::predict(&Position::new(nums.to_vec())?))
    }

    /// Holds a batch to `predict`, and tells how many games it left to that.
    fn check(games: &[Vec<i64>]) -> usize {
        let (mut batch, mut left) = (Batch::with_capacity(games.len()), 0);
        for nums in games {
            let predict = || alone(nums).inspect(|_| left += 1);
            batch.push(nums, predict).unwrap();
        }
        let predictions = batch.finish();
        assert_eq!(predictions.len(), games.len());
        for (nums, prediction) in games.iter().zip(predictions) {
            assert_eq!(Ok(prediction), alone(nums), "{nums:?}");
        }
        left
    }

    #[test]
    fn every_tie_in_up_to_nine_numbers_goes_as_in_the_line() {
        let game = |len, code: i64| (0..len).map(|i| code / 3i64.pow(i) % 3 - 1).collect();
        let games = (1..=9).flat_map(|len| (0..3i64.pow(len)).map(move |code| game(len, code)));
        assert_eq!(check(&Vec::from_iter(games)), 0);
    }

    #[test]
    fn only_games_within_both_bounds_take_the_lanes() {
        let extremes = [BOUND - 1, 1 - BOUND].repeat(Batch::MAX_LENGTH / 2);
        assert_eq!(check(&[extremes, vec![BOUND - 1; Batch::MAX_LENGTH]]), 0);
        let too_long = vec![1; Batch::MAX_LENGTH + 1];
        assert_eq!(check(&[vec![], vec![BOUND], vec![1, -BOUND], too_long]), 4);
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn a_batch_agrees_with_each_game_alone(games in vec(prop_oneof![
            vec(0..=1i64, 0..36),
            vec(-3..=3i64, 0..36),
            vec(-BOUND..BOUND, 28..36),
            vec(select(&[BOUND - 1, BOUND - 2, 1 - BOUND, 0][..]), 28..36),
            vec(-(1i64 << 58)..1 << 58, 0..32),
        ], 0..400)) {
            check(&games);
        }
    }
}
