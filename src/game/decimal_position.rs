//! A game in progress, of decimals or of numbers whose sum passes 64 bits.

use std::{hint::select_unpredictable, ops::Range, sync::Arc};

use super::{Error, FixedPoint, Player, Side};

/// As [`Position`](super::Position). Every figure is in units of the last of `places`.
#[derive(Clone)]
pub(crate) struct DecimalPosition {
    nums: Arc<Vec<i128>>,
    left: Range<usize>,
    pub(crate) scores: [i128; 2],
    pub(crate) places: u32,
}

/// As [`Move`](super::Move), in the units of its position.
#[derive(Clone, Copy)]
pub(crate) struct DecimalMove {
    pub(crate) ply: usize,
    pub(crate) player: Player,
    pub(crate) side: Side,
    pub(crate) index: usize,
    pub(crate) value: i128,
    pub(crate) scores: [i128; 2],
    pub(crate) places: u32,
}

impl DecimalPosition {
    pub(crate) fn new(nums: FixedPoint, played: &[Side]) -> Result<Self, Error> {
        let (places, nums) = (nums.places(), nums.into_wide()?);
        Error::check_moves(played.len(), nums.len())?;
        let mut position = Self {
            left: 0..nums.len(),
            nums: Arc::new(nums),
            scores: [0; 2],
            places,
        };
        played.iter().for_each(|&side| _ = position.take(side));
        Ok(position)
    }

    pub(crate) fn nums(&self) -> &[i128] {
        &self.nums
    }

    pub(crate) fn remaining(&self) -> &[i128] {
        &self.nums[self.left.clone()]
    }

    pub(crate) fn ply(&self) -> usize {
        self.nums.len() - self.left.len()
    }

    /// Makes a move. A number must be left.
    #[inline(always)]
    pub(crate) fn take(&mut self, side: Side) -> DecimalMove {
        let (player, is_left) = (Player::at(self.ply()), side == Side::Left);
        let index = select_unpredictable(is_left, self.left.start, self.left.end - 1);
        self.left = self.left.start + usize::from(is_left)..self.left.end - usize::from(!is_left);
        self.scores[player as usize] += self.nums[index];
        DecimalMove {
            ply: self.ply(),
            player,
            side,
            index,
            value: self.nums[index],
            scores: self.scores,
            places: self.places,
        }
    }
}
