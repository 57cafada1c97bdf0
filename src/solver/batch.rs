//! Predicts many games, the small ones eight at a time.
//!
//! Fusing a dozen numbers is mostly mispredicted branches. The quadratic table has
//! none, so games of one length fill it side by side, each in its lane of a vector.
//!
//! The lanes are `f64`, since AVX2 has no maximum of 64-bit integers, and they hold
//! only integers below 2^53, which are exact. The table alone cannot tell which of
//! two equal moves the line plays, so each number is scaled up, and lowered by its
//! index. That makes the left block win every tie, as it does in fusion, and rounds
//! away at the end.

use std::array;

use super::{Choice, Evaluation, Prediction, fusion::larger_end};
use crate::game::{Player, Scores};
use crate::native::vectorized;

const LANES: usize = 8;
/// The indexes of the longest game sum to less than half of 2^10.
const SCALE_BITS: u32 = 10;
/// Scaled, the numbers of the longest game sum to at most 2^52.
const NUMBER_BOUND: u64 = 1 << 37;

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
        let bits = || nums.iter().fold(0, |bits, it| bits | it.unsigned_abs());
        if !(1..=Self::MAX_LENGTH).contains(&nums.len()) || bits() >= NUMBER_BOUND {
            self.push_prediction(predict()?);
            return Ok(());
        }
        let group = &mut self.groups[nums.len() - 1];
        group.push(self.predictions.len(), nums);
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
    #[inline]
    fn push(&mut self, place: usize, nums: &[i64]) {
        let lane = self.len % LANES;
        self.nums.resize(nums.len(), Lanes::default());
        for (index, (lanes, number)) in (0..).zip(self.nums.iter_mut().zip(nums)) {
            lanes[lane] = ((number << SCALE_BITS) - index) as f64;
        }
        (self.places[lane], self.sums[lane]) = (place, nums.iter().sum());
        self.len += 1;
    }

    /// Leaves the group empty.
    fn solve(&mut self, predictions: &mut [Prediction]) {
        let (if_left, if_right) = vectorized(
            #[inline(always)]
            || weigh(&self.nums),
        );
        let unscaled = |lead: f64| (lead as i64 + (1 << (SCALE_BITS - 1))) >> SCALE_BITS;
        for lane in 0..std::mem::take(&mut self.len) {
            let choice = Choice {
                player: Player::One,
                best_side: larger_end(if_left[lane] as i64, if_right[lane] as i64),
                evaluation: Evaluation {
                    margin_if_left: unscaled(if_left[lane]),
                    margin_if_right: unscaled(if_right[lane]),
                },
            };
            predictions[self.places[lane]] = Prediction::new(self.sums[lane], choice);
        }
    }
}

/// What the first player gains on the opponent by opening at the left, and at the right.
#[inline(always)]
fn weigh(nums: &[Lanes]) -> (Lanes, Lanes) {
    let minus = |a: Lanes, b: Lanes| -> Lanes { array::from_fn(|lane| a[lane] - b[lane]) };
    // After each round, `leads[i]` is the lead of the `len` numbers from `i` on.
    let mut leads = [Lanes::default(); Batch::MAX_LENGTH + 1];
    for len in 1..nums.len() {
        for (i, run) in nums.windows(len).enumerate() {
            let (left, right) = (minus(run[0], leads[i + 1]), minus(run[len - 1], leads[i]));
            // `f64::max` would also look for NaN.
            leads[i] = array::from_fn(|lane| match left[lane] > right[lane] {
                true => left[lane],
                false => right[lane],
            });
        }
    }
    let (first, last) = (nums[0], nums[nums.len() - 1]);
    (minus(first, leads[1]), minus(last, leads[0]))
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
