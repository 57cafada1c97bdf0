//! Fusion: shrinks an array to a valley that has the same lead.
//!
//! Whoever takes a flank of a peak is answered with the peak, and then takes
//! the other flank. So the three act as one number:
//!
//! ```text
//!             m
//!   9        ███                 9
//!  ███   x   ███   y    ──▶     ███  x - m + y
//!  ███  ███  ███  ███           ███     ▄▄▄
//! ```
//!
//! When no peak is left, the *blocks* fall and then rise: a *valley*, in which
//! the players take the larger end in turn. The order of fusing does not
//! change the blocks. The left block wins every tie, which fixes the line that
//! the API plays and must never change.

use super::{Checkpoint, STRIDE};
use crate::game::Side;

/// The tie rule for fusing.
pub(super) fn is_peak(left: i64, middle: i64, right: i64) -> bool {
    middle > left && middle >= right
}

/// The tie rule for playing: which of a valley's end blocks goes first.
pub(super) fn larger_end(left: i64, right: i64) -> Side {
    if left >= right {
        Side::Left
    } else {
        Side::Right
    }
}

/// Blocks without a peak among them, known by their values alone.
pub(super) struct Valley {
    blocks: Vec<i64>,
}

impl Valley {
    /// Rising input keeps every number as a block, so room for all is set
    /// aside. What is not used is never touched.
    pub(super) fn with_capacity(numbers: usize) -> Self {
        Self {
            blocks: Vec::with_capacity(numbers),
        }
    }

    pub(super) fn blocks(&self) -> &[i64] {
        &self.blocks
    }

    /// Joins one number, or block, to the right end.
    #[inline]
    pub(super) fn push(&mut self, mut new: i64) {
        while let [.., inner, end] = self.blocks[..]
            && is_peak(inner, end, new)
        {
            new += inner - end;
            self.blocks.truncate(self.blocks.len() - 2);
        }
        self.blocks.push(new);
    }

    /// Joins numbers to the right end.
    pub(super) fn extend(&mut self, nums: &[i64]) {
        for &number in nums {
            self.push(number);
        }
    }

    pub(super) fn try_extend<E>(
        &mut self,
        nums: &[i64],
        checkpoint: Checkpoint<E>,
    ) -> Result<(), E> {
        for chunk in nums.chunks(STRIDE) {
            checkpoint()?;
            self.extend(chunk);
        }
        Ok(())
    }

    /// The first block and the others, if `new` were joined to the left end.
    pub(super) fn behind(&self, mut new: i64) -> (i64, &[i64]) {
        let mut rest = &self.blocks[..];
        while let &[end, inner, ..] = rest
            && is_peak(new, end, inner)
        {
            new = new - end + inner;
            rest = &rest[2..];
        }
        (new, rest)
    }
}

/// The lead of a valley: its blocks' alternating sum, from the largest down.
pub(super) fn lead(mut blocks: &[i64]) -> i64 {
    let odd = blocks.len() % 2 == 1;
    // The lead so far, for the player who took the latest block.
    let mut lead = 0;
    while let (Some(&left), Some(&right)) = (blocks.first(), blocks.last()) {
        (lead, blocks) = match larger_end(left, right) {
            Side::Left => (left - lead, &blocks[1..]),
            Side::Right => (right - lead, &blocks[..blocks.len() - 1]),
        };
    }
    if odd { lead } else { -lead }
}

/// The lead of a valley that is given as its first block and the others.
pub(super) fn lead_behind(first: i64, rest: &[i64]) -> i64 {
    let larger = rest
        .iter()
        .rev()
        .take_while(|&&block| block > first)
        .count();
    let (after, before) = rest.split_at(rest.len() - larger);
    before
        .iter()
        .fold(first - lead(after), |lead, block| block - lead)
}
