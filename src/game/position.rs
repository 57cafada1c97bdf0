//! A game in progress.

use std::sync::Arc;

use super::{Error, Move, Player, Scores, Side, Total};

/// An array and the moves made on it so far. Always valid, and cheap to clone.
#[derive(Clone, Debug)]
pub struct Position {
    // An `Arc<[i64]>` would copy the array.
    nums: Arc<Vec<i64>>,
    sum: i64,
    start: usize,
    end: usize,
    scores: Scores,
}

impl Position {
    /// The position before the first move.
    ///
    /// # Errors
    ///
    /// [`Error::ScoreOverflow`] if the absolute values sum to more than `i64::MAX`.
    pub fn new(nums: Vec<i64>) -> Result<Self, Error> {
        let sum = Total::of(&nums).narrow_sum()?;
        Ok(Self::with_sum(nums, sum))
    }

    /// `sum` is that of a valid array, which is `nums` or fuses to them.
    pub(crate) fn with_sum(nums: Vec<i64>, sum: i64) -> Self {
        Self {
            sum,
            start: 0,
            end: nums.len(),
            scores: Scores::default(),
            nums: Arc::new(nums),
        }
    }

    /// The position after these further moves.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyMoves`] if the numbers run out first.
    pub fn after(&self, moves: &[Side]) -> Result<Self, Error> {
        Error::check_moves(moves.len(), self.remaining().len())?;
        let mut position = self.clone();
        // The sums change places at each move, which spares asking whose it is.
        let (mut mover, mut other) = (0, 0);
        for &side in moves {
            (mover, other) = (other, mover + self.nums[position.remove(side)]);
        }
        if position.turn() == Player::Two {
            (mover, other) = (other, mover);
        }
        position.scores.one += mover;
        position.scores.two += other;
        Ok(position)
    }

    /// The numbers not yet taken.
    pub fn remaining(&self) -> &[i64] {
        &self.nums[self.start..self.end]
    }

    /// The points taken so far.
    pub fn scores(&self) -> Scores {
        self.scores
    }

    /// How many moves have been made.
    pub fn ply(&self) -> usize {
        self.nums.len() - (self.end - self.start)
    }

    /// Whose turn it is, or would be if a number were left.
    pub fn turn(&self) -> Player {
        Player::at(self.ply())
    }

    /// Where the first number that is left stands in the whole array.
    pub(crate) fn start(&self) -> usize {
        self.start
    }

    /// The bytes of the whole array.
    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        size_of_val(&self.nums[..])
    }

    /// The sum of the whole array.
    pub(crate) fn sum(&self) -> i64 {
        self.sum
    }

    /// The whole array.
    pub(crate) fn nums(&self) -> &[i64] {
        &self.nums
    }

    /// Makes a move. A number must be left.
    #[inline(always)]
    pub(crate) fn take(&mut self, side: Side) -> Move {
        let player = self.turn();
        let index = self.remove(side);
        let value = self.nums[index];
        match player {
            Player::One => self.scores.one += value,
            Player::Two => self.scores.two += value,
        }
        Move {
            ply: self.ply(),
            player,
            side,
            index,
            value,
            scores: self.scores,
        }
    }

    /// Gives the index of the number that was at `side`.
    #[inline]
    fn remove(&mut self, side: Side) -> usize {
        debug_assert!(self.start < self.end);
        let left = side == Side::Left;
        let index = std::hint::select_unpredictable(left, self.start, self.end - 1);
        self.start += usize::from(left);
        self.end -= usize::from(!left);
        index
    }
}
