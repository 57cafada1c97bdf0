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

use super::sieve::{CHUNK, Sieve};
use super::{Checkpoint, STRIDE};
use crate::game::Side;
use crate::native::{Avx2, heap, vectorized};

/// The tie rule for fusing.
pub(super) fn is_peak<N: Ord>(left: N, middle: N, right: N) -> bool {
    middle > left && middle >= right
}

/// The tie rule for playing: which of a valley's end blocks goes first.
pub(crate) fn larger_end<N: PartialOrd>(left: N, right: N) -> Side {
    if left >= right {
        Side::Left
    } else {
        Side::Right
    }
}

/// Blocks without a peak among them, known by their values alone.
pub(super) struct Valley {
    blocks: Vec<i64>,
    sieve: Sieve,
}

impl Valley {
    /// Rising input keeps every number as a block, so room for all is set
    /// aside. What is not used is never touched.
    pub(super) fn with_capacity(numbers: usize) -> Self {
        Self {
            blocks: heap::buffer(numbers),
            sieve: Sieve::new(Avx2::detect()),
        }
    }

    pub(super) fn blocks(&self) -> &[i64] {
        &self.blocks
    }

    /// Joins numbers to the right end.
    pub(super) fn extend(&mut self, nums: &[i64]) {
        for chunk in nums.chunks(CHUNK) {
            let blocks = self.sieve.shrink(chunk);
            let (start, rest) = blocks.split_at(blocks.len().min(2));
            let len = self.blocks.len();
            stack(&mut self.blocks, start.iter().copied());
            // Once two have stayed as they were, only a peak among the rest can fuse.
            let has_fused = self.blocks.len() < len + 2;
            let (calm, rest) = rest.split_at(if has_fused { 0 } else { without_peak(blocks) });
            self.blocks.extend_from_slice(calm);
            stack(&mut self.blocks, rest.iter().copied());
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
}

/// How many of `blocks` after the first two complete no peak, counted in strides.
fn without_peak(blocks: &[i64]) -> usize {
    const STRIDE: usize = 62;
    let has_none = |run: &[i64; STRIDE + 2]| {
        !(0..STRIDE).fold(false, |found, i| {
            found | is_peak(run[i], run[i + 1], run[i + 2])
        })
    };
    STRIDE
        * vectorized(
            #[inline(always)]
            || {
                blocks
                    .array_windows()
                    .step_by(STRIDE)
                    .take_while(|run| has_none(run))
                    .count()
            },
        )
}

/// What fusion works on: a bare value, or one that also knows its length.
pub(super) trait Fusible: Copy {
    fn value(self) -> impl Ord;

    fn fuse(left: Self, peak: Self, right: Self) -> Self;
}

impl Fusible for i64 {
    fn value(self) -> impl Ord {
        self
    }

    fn fuse(left: Self, peak: Self, right: Self) -> Self {
        right + (left - peak)
    }
}

/// The plain fusion loop: joins `more` to the right end of a valley, one by one.
pub(super) fn stack<B: Fusible>(blocks: &mut Vec<B>, more: impl IntoIterator<Item = B>) {
    stack_reporting(blocks, more, |_| {});
}

/// The same, and reports each peak with its neighbours as they are fused.
#[inline(always)]
pub(super) fn stack_reporting<B: Fusible>(
    blocks: &mut Vec<B>,
    more: impl IntoIterator<Item = B>,
    mut report: impl FnMut([B; 3]),
) {
    for mut new in more {
        while let [.., inner, end] = blocks[..]
            && is_peak(inner.value(), end.value(), new.value())
        {
            report([inner, end, new]);
            new = B::fuse(inner, end, new);
            blocks.truncate(blocks.len() - 2);
        }
        blocks.push(new);
    }
}
