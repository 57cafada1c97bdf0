//! Fuses every peak of a chunk at once, without branches.
//!
//! The stack loop spends most of its time on mispredicted branches. Here the
//! chunk becomes boundaries, with block `i` as `q[i] + q[i + 1]`. Block `i + 1`
//! rises above block `i` when `q[i + 2] > q[i]`; a peak is a rise that no rise
//! follows; and fusing it deletes its two boundaries. So a pass only compares
//! and compacts, and on random input it removes two blocks in three.

use std::ops::Range;

use crate::native::{Avx2, Word, vectorized};

/// Small enough to stay in the first-level cache.
pub(super) const CHUNK: usize = 2048;
/// Room for the sum of two places in a chunk.
pub(super) const TAG_BITS: u32 = (2 * CHUNK).ilog2();
/// Fewer blocks are left to the stack.
const MIN_BLOCKS: usize = 48;
/// The most chunks that are passed over before the sieve is tried again.
const MAX_REST: u32 = 64;

#[derive(Clone, Debug)]
pub(super) struct Sieve {
    avx2: Option<Avx2>,
    q: Vec<i64>,
    /// Sorted or saw-tooth input has few peaks at a time, and is faster
    /// without it. So after a poor pass the sieve rests, twice as long each time.
    resting: u32,
    next_rest: u32,
}

impl Sieve {
    pub(super) fn new(avx2: Option<Avx2>) -> Self {
        Self {
            avx2,
            q: Vec::new(),
            resting: 0,
            next_rest: 1,
        }
    }

    /// Blocks that fuse to the same valley as `chunk`: fewer, or `chunk` itself.
    pub(super) fn shrink<'a>(&'a mut self, chunk: &'a [i64]) -> &'a [i64] {
        if self.passes_over(chunk.len()) {
            chunk
        } else {
            self.sift(chunk, false)
        }
    }

    /// Whether a chunk of `len` numbers is better left to the stack. It is asked once for each.
    pub(super) fn passes_over(&mut self, len: usize) -> bool {
        let was_resting = self.resting > 0;
        self.resting = self.resting.saturating_sub(1);
        was_resting || len < 4 * MIN_BLOCKS
    }

    /// For a chunk that is not [passed over](Self::passes_over), and so not short.
    /// Tagged, boundary `i` is `q[i] * 4096 - i`. That changes no comparison, ties included.
    pub(super) fn sift(&mut self, chunk: &[impl Word], is_tagged: bool) -> &[i64] {
        // Passes read whole words of 64, and two further.
        self.q
            .resize(self.q.len().max(chunk.len() + 1 + 2 * 64 + 2), 0);
        let (q, avx2) = (&mut self.q[..], self.avx2);
        let len = vectorized(
            #[inline(always)]
            || run_passes(chunk, is_tagged, q, avx2),
        );
        if len > chunk.len() / 2 {
            self.resting = self.next_rest;
            self.next_rest = MAX_REST.min(2 * self.next_rest);
        } else {
            self.next_rest = 1;
        }
        &self.q[..len]
    }
}

/// Leaves the blocks at the start of `q`, and returns their count.
#[inline(always)]
fn run_passes(chunk: &[impl Word], is_tagged: bool, q: &mut [i64], avx2: Option<Avx2>) -> usize {
    boundaries(chunk, is_tagged, q, avx2);
    let mut len = chunk.len() + 1;
    let mut upcoming = chunk.as_ptr_range().end.cast();
    while len > MIN_BLOCKS {
        let before = len;
        len = pass(q, len, avx2, &mut upcoming);
        if len > before - before / 4 {
            break;
        }
    }
    for i in 0..len - 1 {
        q[i] += q[i + 1];
    }
    len - 1
}

/// Fills `q[..=chunk.len()]`.
#[inline(always)]
fn boundaries(chunk: &[impl Word], is_tagged: bool, q: &mut [i64], avx2: Option<Avx2>) {
    let (shift, step) = if is_tagged { (TAG_BITS, 1) } else { (0, 0) };
    let fill = |q: &mut [i64], places: Range<usize>| {
        let mut boundary = q[places.start];
        for i in places {
            boundary = (chunk[i].get() << shift) - (2 * i as i64 + 1) * step - boundary;
            q[i + 1] = boundary;
        }
    };
    q[0] = 0;
    fill(q, 0..3);
    let last = avx2.map_or(3, |avx2| avx2.boundaries(chunk, shift, step, q));
    fill(q, last..chunk.len());
}

/// Deletes the boundaries of every peak from `q[..len]`, and returns how many are left.
/// Meanwhile it fetches the `upcoming` input, a chunk of it over all passes.
#[inline(always)]
fn pass(q: &mut [i64], len: usize, avx2: Option<Avx2>, upcoming: &mut *const i64) -> usize {
    let (mut kept, mut earlier_peaks) = (0, 0);
    let mut these = rises(q, 0, len, avx2);
    for start in (0..len).step_by(64) {
        let next = rises(q, start + 64, len, avx2);
        let peaks = these & !(these >> 1 | next << 63);
        let deleted = (peaks << 1 | earlier_peaks >> 63) | (peaks << 2 | earlier_peaks >> 62);
        let keep = !deleted & lowest(len - start);
        kept = match avx2 {
            Some(avx2) => {
                for _ in 0..5 {
                    avx2.prefetch(*upcoming);
                    *upcoming = upcoming.wrapping_add(8);
                }
                avx2.compact(q, start, kept, keep)
            }
            None => (0..64).fold(kept, |kept, i| {
                q[kept] = q[start + i];
                kept + (keep >> i & 1) as usize
            }),
        };
        (these, earlier_peaks) = (next, peaks);
    }
    kept
}

/// The rises of 64 blocks. All past the end count as rising, so the last block is no peak.
#[inline(always)]
fn rises(q: &[i64], start: usize, len: usize, avx2: Option<Avx2>) -> u64 {
    let known = len.saturating_sub(start + 2);
    let q = q[start..].first_chunk().expect("the boundaries are padded");
    let bits = match avx2 {
        _ if known == 0 => 0,
        Some(avx2) => avx2.rises(q),
        None => (0..64).fold(0, |bits, i| bits | u64::from(q[i + 2] > q[i]) << i),
    };
    bits | !lowest(known)
}

/// A word with its lowest `count` bits set, or all of them.
#[inline(always)]
fn lowest(count: usize) -> u64 {
    if count < 64 {
        (1 << count) - 1
    } else {
        u64::MAX
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::solver::fusion::{Valley, stack};

    /// Stretches of wide, tie-heavy, huge, sorted and saw-tooth numbers.
    fn numbers() -> impl Strategy<Value = Vec<i64>> {
        let bound = prop_oneof![Just(1), Just(3), Just(1_000_000), Just(i64::MAX / 12_000)];
        let stretch =
            bound.prop_flat_map(|bound| (vec(-bound..=bound, 0..3_000), 0..3_000usize, 0..4));
        let stretch = stretch.prop_map(|(mut nums, width, shape)| {
            match shape {
                0 => nums.chunks_mut(width + 1).for_each(<[_]>::sort),
                1 => nums
                    .chunks_mut(width % 9 + 1)
                    .for_each(|tooth| tooth.sort_by_key(|n| -n)),
                _ => {}
            }
            nums
        });
        vec(stretch, 1..=4).prop_map(|stretches| stretches.concat())
    }

    fn plain(nums: &[i64]) -> Vec<i64> {
        let mut blocks = Vec::new();
        stack(&mut blocks, nums.iter().copied());
        blocks
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn both_paths_give_the_blocks_of_the_plain_loop(nums in numbers(), size in 150..=CHUNK) {
            for avx2 in [None, Avx2::detect()] {
                let mut sieve = Sieve::new(avx2);
                let sifted: Vec<i64> = nums.chunks(size).flat_map(|chunk| sieve.shrink(chunk).to_vec()).collect();
                prop_assert_eq!(plain(&sifted), plain(&nums));
            }
        }

        #[test]
        fn a_valley_has_the_blocks_of_the_plain_loop(nums in numbers(), size in 1..=2 * CHUNK) {
            let mut valley = Valley::with_capacity(0);
            nums.chunks(size).for_each(|part| valley.extend(part));
            prop_assert_eq!(valley.blocks(), plain(&nums));
        }
    }

    #[test]
    fn peaks_are_really_fused() {
        let nums: Vec<i64> = (0..CHUNK as i64).map(|i| i * i * i % 1_009).collect();
        for avx2 in [None, Avx2::detect()] {
            assert!(Sieve::new(avx2).shrink(&nums).len() < CHUNK / 10);
        }
    }
}
