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

    #[cfg(feature = "_embed")]
    pub(super) fn into_blocks(self) -> Vec<i64> {
        self.blocks
    }

    /// Joins numbers to the right end.
    pub(super) fn extend(&mut self, nums: &[i64]) {
        for chunk in nums.chunks(CHUNK) {
            let blocks = self.sieve.shrink(chunk);
            vectorized(
                #[inline(always)]
                || join_between_peaks(&mut self.blocks, blocks),
            );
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

/// Joins `more` to a valley, a stretch without a peak at a time. The block after a stretch
/// fuses with its end where it lies, so only what is left of the stretch is moved.
#[inline(always)]
fn join_between_peaks(blocks: &mut Vec<i64>, more: &[i64]) {
    let (mut joined, mut searched, avx2) = (0, 0, Avx2::detect());
    for (word, window) in more.array_windows::<66>().step_by(64).enumerate() {
        if let Some(avx2) = avx2 {
            // With few peaks, this loop waits mostly for memory.
            let upcoming = window.as_ptr().wrapping_add(CHUNK / 2);
            (0..8).for_each(|line| avx2.prefetch(upcoming.wrapping_add(8 * line)));
        }
        let mut peaks = peaks(window);
        while peaks != 0 {
            let after_peak = 64 * word + peaks.trailing_zeros() as usize + 2;
            let (block, stretch) = join_right(&more[joined..after_peak], more[after_peak]);
            join_valleys(blocks, stretch);
            stack(blocks, [block]);
            (joined, peaks) = (after_peak + 1, peaks & (peaks - 1));
        }
        searched = 64 * word + window.len();
    }
    join_valleys(blocks, &more[joined..searched]);
    stack(blocks, more[searched..].iter().copied());
}

/// Bit `i` tells whether `blocks[i + 1]` is a peak: a rise that no rise follows.
#[inline(always)]
fn peaks(blocks: &[i64; 66]) -> u64 {
    // Not every processor compares vectors of 64 bits, but all subtract them. No difference of two blocks overflows.
    let mut signs = [0_u64; 4];
    for start in (0..64).step_by(4) {
        for (i, signs) in (start..).zip(&mut signs) {
            *signs = *signs >> 4 | blocks[i].wrapping_sub(blocks[i + 1]).cast_unsigned() & 1 << 63;
        }
    }
    let rises = signs[0] >> 3 | signs[1] >> 2 | signs[2] >> 1 | signs[3];
    rises & !(rises >> 1 | u64::from(blocks[65] > blocks[64]) << 63)
}

/// Once two blocks of `later` have stayed as they were, the rest cannot fuse, and is copied.
#[inline(always)]
fn join_valleys(blocks: &mut Vec<i64>, mut later: &[i64]) {
    while let [first, second, rest @ ..] = later {
        let len = blocks.len();
        stack(blocks, [*first, *second]);
        if blocks.len() == len + 2 {
            return blocks.extend_from_slice(rest);
        }
        later = rest;
    }
    stack(blocks, later.iter().copied());
}

/// The block that `new` becomes at a valley's right end, and the blocks before it.
#[inline(always)]
pub(super) fn join_right(mut valley: &[i64], mut new: i64) -> (i64, &[i64]) {
    while let [rest @ .., inner, end] = valley
        && is_peak(*inner, *end, new)
    {
        (new, valley) = (new + inner - end, rest);
    }
    (new, valley)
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
#[inline(always)]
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
