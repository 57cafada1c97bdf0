//! The optimal line, in O(n): play the valley's larger end block, and repeat.

use std::collections::VecDeque;

use super::fusion::{Block, larger_end, stack};
use super::{Checkpoint, STRIDE, to_completion};
use crate::game::{Move, Position, Side};

/// An odd run of numbers that acts as one.
#[derive(Clone, Copy, Debug)]
struct Span {
    value: i64,
    len: usize,
}

impl Block for Span {
    fn value(self) -> impl Ord {
        self.value
    }

    fn fuse(left: Self, peak: Self, right: Self) -> Self {
        Self {
            value: Block::fuse(left.value, peak.value, right.value),
            len: left.len + peak.len + right.len,
        }
    }
}

/// The moves of optimal play, made as they are asked for. See [`trace`].
#[derive(Clone, Debug)]
pub struct Trace {
    position: Position,
    valley: VecDeque<Span>,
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
    let mut valley: Vec<Span> = Vec::with_capacity(position.remaining().len());
    for chunk in position.remaining().chunks(STRIDE) {
        checkpoint()?;
        stack(
            &mut valley,
            chunk.iter().map(|&value| Span { value, len: 1 }),
        );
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
        self.valley.capacity() * size_of::<Span>()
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
