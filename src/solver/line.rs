//! The optimal line, in O(n): play the valley's larger end block, and repeat.

use std::collections::VecDeque;

use super::fusion::{is_peak, larger_end};
use super::{Checkpoint, STRIDE, to_completion};
use crate::game::{Move, Position, Side};

/// An odd run of numbers that acts as one.
#[derive(Clone, Copy, Debug)]
struct Block {
    value: i64,
    len: usize,
}

/// The moves of optimal play, made as they are asked for. See [`trace`].
#[derive(Clone, Debug)]
pub struct Trace {
    position: Position,
    valley: VecDeque<Block>,
    /// The side that the current block is played from.
    side: Side,
    left_in_block: usize,
}

/// Plays optimally from `position` to the end of the game, in O(n).
///
/// Where several lines are optimal, the one played depends on the position
/// alone, and is the same in every release.
pub fn trace(position: &Position) -> Trace {
    to_completion(|checkpoint| try_trace(position, checkpoint))
}

pub(crate) fn try_trace<E>(position: &Position, checkpoint: Checkpoint<E>) -> Result<Trace, E> {
    let mut valley: Vec<Block> = Vec::with_capacity(position.remaining().len());
    for chunk in position.remaining().chunks(STRIDE) {
        checkpoint()?;
        for &value in chunk {
            let mut new = Block { value, len: 1 };
            while let [.., inner, end] = valley[..]
                && is_peak(inner.value, end.value, new.value)
            {
                new.value += inner.value - end.value;
                new.len += inner.len + end.len;
                valley.truncate(valley.len() - 2);
            }
            valley.push(new);
        }
    }
    valley.shrink_to_fit();
    Ok(Trace {
        position: position.clone(),
        valley: valley.into(),
        side: Side::Left,
        left_in_block: 0,
    })
}

impl Trace {
    /// The bytes held beside the array.
    pub(crate) fn heap_size(&self) -> usize {
        self.valley.capacity() * size_of::<Block>()
    }
}

impl Iterator for Trace {
    type Item = Move;

    #[inline]
    fn next(&mut self) -> Option<Move> {
        if self.left_in_block == 0 {
            self.side = larger_end(self.valley.front()?.value, self.valley.back()?.value);
            let block = match self.side {
                Side::Left => self.valley.pop_front(),
                Side::Right => self.valley.pop_back(),
            };
            self.left_in_block = block?.len;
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
