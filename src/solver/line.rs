//! The optimal line, in O(n): play the valley's larger end block, and repeat.

use std::ops::Range;

use super::spans::{self, Span, play};
use super::{Checkpoint, to_completion};
use crate::game::{Move, Position, Side};

/// The moves of optimal play, made as they are asked for. See [`trace`].
#[derive(Clone, Debug)]
pub struct Trace {
    position: Position,
    valley: Vec<Span<i64>>,
    /// The blocks not yet begun.
    left: Range<usize>,
    /// The side that the current block is played from.
    side: Side,
    left_in_block: u64,
}

/// Plays optimally from `position` to the end of the game, in O(n).
///
/// Where several lines are optimal, the one played depends on the position
/// alone, and is the same in every release.
pub fn trace(position: &Position) -> Trace {
    to_completion(|checkpoint| try_trace(position, checkpoint))
}

pub(crate) fn try_trace<E>(position: &Position, checkpoint: Checkpoint<E>) -> Result<Trace, E> {
    let mut valley = spans::valley(position.remaining(), checkpoint)?;
    valley.shrink_to_fit();
    Ok(Trace {
        position: position.clone(),
        left: 0..valley.len(),
        valley,
        side: Side::Left,
        left_in_block: 0,
    })
}

/// Adds the sides of the line from `position`, without making its moves.
pub(super) fn add_sides<E>(
    position: &Position,
    sides: &mut Vec<Side>,
    checkpoint: Checkpoint<E>,
) -> Result<(), E> {
    let valley = spans::valley(position.remaining(), checkpoint)?;
    let mut left = 0..valley.len();
    while let Some((side, block)) = play(&valley, &mut left) {
        sides.push(side);
        if block.len > 1 {
            sides.resize(sides.len() + block.len as usize - 1, side);
        }
    }
    Ok(())
}

impl Trace {
    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        self.position.heap_size() + self.valley.capacity() * size_of::<Span<i64>>()
    }
}

impl Iterator for Trace {
    type Item = Move;

    #[inline(always)]
    fn next(&mut self) -> Option<Move> {
        if self.left_in_block == 0 {
            let (side, block) = play(&self.valley, &mut self.left)?;
            (self.side, self.left_in_block) = (side, block.len);
        }
        self.left_in_block -= 1;
        Some(self.position.take(self.side))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.position.remaining().len();
        (len, Some(len))
    }
}

impl ExactSizeIterator for Trace {}
