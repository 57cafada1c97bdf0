//! A valley whose blocks know their lengths. The optimal line follows from it alone.

use std::ops::{Add, Mul, Range, Sub};

use super::Checkpoint;
use super::fusion::{Fusible, larger_end, stack};
use super::sieve::{CHUNK, Sieve, TAG_BITS};
use crate::game::{Side, Total};
use crate::native::{Avx2, Word, heap};

/// The width in which blocks are kept: `i64` or `i128`.
pub(super) trait Value:
    Copy + Ord + From<i64> + Into<i128> + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
}

impl Value for i64 {}
impl Value for i128 {}

/// An odd run of numbers that acts as one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span<N> {
    pub(super) value: N,
    pub(super) len: u64,
}

impl<N: Value> Fusible for Span<N> {
    fn value(self) -> impl Ord {
        self.value
    }

    fn fuse(left: Self, peak: Self, right: Self) -> Self {
        Self {
            value: right.value + (left.value - peak.value),
            len: left.len + peak.len + right.len,
        }
    }
}

/// It has room for a block for each number.
pub(super) fn valley<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<Vec<Span<i64>>, E> {
    let (mut valley, mut sieve) = (heap::buffer(nums.len()), Sieve::new(Avx2::detect()));
    for chunk in nums.chunks(CHUNK) {
        checkpoint()?;
        sieve.join(&mut valley, chunk, Total::of(chunk), 1);
    }
    Ok(valley)
}

/// Takes the block that is played next off `left`, the part of `valley` not yet played.
#[inline]
pub(super) fn play<N: Value>(
    valley: &[Span<N>],
    left: &mut Range<usize>,
) -> Option<(Side, Span<N>)> {
    let blocks = &valley[left.clone()];
    let (&first, &last) = (blocks.first()?, blocks.last()?);
    let side = larger_end(first.value, last.value);
    let is_left = side == Side::Left;
    *left = left.start + usize::from(is_left)..left.end - usize::from(!is_left);
    Some((side, if is_left { first } else { last }))
}

/// A chunk whose absolute values sum to less than this leaves room for the tags.
const TAGGABLE: u128 = 1 << (62 - TAG_BITS);

/// The sieve, made to tell lengths. A block between the tagged boundaries `a`
/// and `b` comes out as `value * 4096 - (a + b)`.
impl Sieve {
    /// Joins up to [`CHUNK`] numbers to a valley, each multiplied by the positive `unit`.
    pub(super) fn join<N: Value>(
        &mut self,
        valley: &mut Vec<Span<N>>,
        chunk: &[impl Word],
        total: Total,
        unit: N,
    ) {
        let span = |value: i64, len| Span {
            value: N::from(value) * unit,
            len,
        };
        if total.magnitude >= TAGGABLE || self.passes_over(chunk.len()) {
            return stack(valley, chunk.iter().map(|number| span(number.get(), 1)));
        }
        let mut start = 0;
        let untag = |&block: &i64| {
            let end = (-block & ((1 << TAG_BITS) - 1)).cast_unsigned() - start;
            span(
                (block >> TAG_BITS) + 1,
                end - std::mem::replace(&mut start, end),
            )
        };
        stack(valley, self.sift(chunk, true).iter().map(untag));
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]

        /// The largest bounds put chunks on both sides of the room for tags.
        #[test]
        fn the_spans_are_those_of_the_plain_loop(
            nums in prop_oneof![Just(1i64), Just(3), Just(1_000_000), Just(1 << 40), Just(1 << 41)]
                .prop_flat_map(|bound| vec(-bound..=bound, 0..3 * CHUNK)),
            size in prop_oneof![Just(CHUNK), 150..CHUNK],
        ) {
            let (mut sieve, mut sifted, mut plain) = (Sieve::new(Avx2::detect()), Vec::new(), Vec::new());
            for chunk in nums.chunks(size) {
                sieve.join(&mut sifted, chunk, Total::of(chunk), 10i64);
            }
            stack(&mut plain, nums.iter().map(|number| Span { value: 10 * number, len: 1 }));
            let pairs = |spans: Vec<Span<i64>>| Vec::from_iter(spans.iter().map(|span| (span.value, span.len)));
            prop_assert_eq!(pairs(sifted), pairs(plain));
        }
    }
}
