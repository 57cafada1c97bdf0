//! The optimal line as runs of moves from one side, played from a finished valley.

use std::ops::Range;

use super::spans::{Span, play};
use super::{Checkpoint, STRIDE, to_completion};
use crate::game::Side;

/// A valley, in 64 bits for as long as its numbers allow.
#[derive(Clone, Debug)]
pub(super) enum Blocks {
    Narrow(Vec<Span<i64>>),
    Wide(Vec<Span<i128>>),
}

impl Blocks {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Narrow(blocks) => blocks.len(),
            Self::Wide(blocks) => blocks.len(),
        }
    }

    #[cfg(feature = "_embed")]
    pub(super) fn heap_size(&self) -> usize {
        match self {
            Self::Narrow(blocks) => blocks.capacity() * size_of::<Span<i64>>(),
            Self::Wide(blocks) => blocks.capacity() * size_of::<Span<i128>>(),
        }
    }

    #[inline]
    fn play(&self, left: &mut Range<usize>) -> Option<(Side, i128, u64)> {
        match self {
            Self::Narrow(blocks) => {
                play(blocks, left).map(|(side, span)| (side, span.value.into(), span.len))
            }
            Self::Wide(blocks) => {
                play(blocks, left).map(|(side, span)| (side, span.value, span.len))
            }
        }
    }
}

/// Moves in a row that all take from one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The end that the numbers are taken from.
    pub side: Side,
    /// How many moves: at least 1.
    pub len: u64,
}

/// The optimal line, made as it is asked for. Each run is from the other side
/// than the one before it. See [`Solver::finish`](crate::Solver::finish).
#[derive(Clone, Debug)]
pub struct Runs {
    valley: Blocks,
    left: Range<usize>,
}

impl Runs {
    pub(super) fn new(mut valley: Blocks) -> Self {
        match &mut valley {
            Blocks::Narrow(blocks) => blocks.shrink_to_fit(),
            Blocks::Wide(blocks) => blocks.shrink_to_fit(),
        }
        let left = 0..valley.len();
        Self { valley, left }
    }

    /// That of the blocks not yet played: their alternating sum.
    pub(super) fn lead<E>(&self, checkpoint: Checkpoint<E>) -> Result<i128, E> {
        let (mut left, mut sums, mut played) = (self.left.clone(), [0; 2], 0);
        while let Some((_, value, _)) = self.valley.play(&mut left) {
            if played % STRIDE == 0 {
                checkpoint()?;
            }
            sums[played % 2] += value;
            played += 1;
        }
        Ok(sums[0] - sums[1])
    }

    pub(crate) fn try_next<E>(&mut self, checkpoint: Checkpoint<E>) -> Result<Option<Run>, E> {
        let (mut run, mut ahead) = (None, self.left.clone());
        while let Some((side, _, len)) = self.valley.play(&mut ahead)
            && let run = run.get_or_insert(Run { side, len: 0 })
            && run.side == side
        {
            if ahead.len().is_multiple_of(STRIDE) {
                checkpoint()?;
            }
            run.len += len;
            self.left = ahead.clone();
        }
        Ok(run)
    }

    /// The moves of one block, which may be only a part of a run.
    #[cfg(feature = "_embed")]
    #[inline]
    pub(super) fn next_block(&mut self) -> Option<Run> {
        let (side, _, len) = self.valley.play(&mut self.left)?;
        Some(Run { side, len })
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn blocks_left(&self) -> usize {
        self.left.len()
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        self.valley.heap_size()
    }
}

impl Iterator for Runs {
    type Item = Run;

    fn next(&mut self) -> Option<Run> {
        to_completion(|checkpoint| self.try_next(checkpoint))
    }
}
