//! Takes a game in while its numbers arrive, without keeping them.

use super::fusion::Valley;
use super::prediction::{Prediction, choose};
use crate::game::{Error, Player, Position, Scores, Total};

/// A game at its start: `ENDS` numbers at each end as they are, and the valley of those between.
///
/// A move takes a number from an end, and weighing a move looks one further. So this serves
/// the first `ENDS` positions of the game as the whole array would.
pub(crate) struct Condensed<const ENDS: usize> {
    total: Total,
    head: Vec<i64>,
    inner: Valley,
    tail: Vec<i64>,
}

impl<const ENDS: usize> Condensed<ENDS> {
    pub(crate) fn with_capacity(numbers: usize) -> Self {
        Self {
            total: Total::default(),
            head: Vec::new(),
            inner: Valley::with_capacity(numbers),
            tail: Vec::new(),
        }
    }

    pub(crate) fn extend(&mut self, nums: &[i64]) {
        self.total.add(nums);
        self.fuse(nums);
    }

    /// Continues with the numbers that `later` was given.
    pub(crate) fn append(&mut self, later: &Self) {
        self.total.merge(&later.total);
        for blocks in [&later.head, later.inner.blocks(), &later.tail] {
            self.fuse(blocks);
        }
    }

    fn fuse(&mut self, nums: &[i64]) {
        if self.total.narrow_sum().is_err() {
            return;
        }
        let (head, rest) = nums.split_at(nums.len().min(ENDS - self.head.len()));
        let (inner, tail) = rest.split_at(rest.len().saturating_sub(ENDS));
        let displaced = (self.tail.len() + tail.len()).saturating_sub(ENDS);
        self.head.extend(head);
        self.inner.extend(self.tail.drain(..displaced).as_slice());
        self.inner.extend(inner);
        self.tail.extend(tail);
    }

    /// A shorter array that stands for the game. Only the indexes of its right end differ.
    pub(crate) fn into_position(self) -> Result<Position, Error> {
        let (sum, mut nums) = (self.total.narrow_sum()?, self.inner.into_blocks());
        nums.splice(..0, self.head);
        nums.extend(self.tail);
        Ok(Position::with_sum(nums, sum))
    }
}

impl Condensed<1> {
    pub(crate) fn predict(self) -> Result<Prediction, Error> {
        let (sum, scores) = (self.total.narrow_sum()?, Scores::default());
        let last = self.tail.first().copied();
        Ok(match self.head.first() {
            Some(&first) => {
                Prediction::new(sum, choose(Player::One, scores, first, self.inner, last))
            }
            None => Prediction::finished(scores),
        })
    }
}
