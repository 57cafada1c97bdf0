//! A valley that grows at either end and keeps its lead, in O(log n) a number.
//!
//! It stores *boundaries*: block `i` is `q[i] + q[i + 1]`. The alternating sum
//! of any run of blocks is then a sum or difference of two boundaries, and
//! fusing deletes boundaries without changing the others.

use super::{ends, fusion::is_peak};
use crate::{game::Side, native::Avx2};

pub(super) struct Chain {
    /// `q[left..=right]` is in use.
    q: Vec<i64>,
    left: usize,
    right: usize,
    lead: i64,
    avx2: Option<Avx2>,
}

impl Chain {
    /// Starts from a valley, with room for so many more numbers on each side.
    pub(super) fn new(valley: &[i64], room_left: usize, room_right: usize) -> Self {
        let (left, right) = (room_left, room_left + valley.len());
        let mut q = vec![0; right + room_right + 1];
        for (i, block) in (left..).zip(valley) {
            q[i + 1] = block - q[i];
        }
        let lead = ends::lead(valley);
        Self {
            q,
            left,
            right,
            lead,
            avx2: Avx2::detect(),
        }
    }

    pub(super) fn lead(&self) -> i64 {
        self.lead
    }

    #[inline(always)]
    pub(super) fn push(&mut self, side: Side, number: i64) {
        match side {
            Side::Left => self.push_left(number),
            Side::Right => self.push_right(number),
        }
    }

    // The two ends are not mirror images: both test for a peak from left to right.
    #[inline(always)]
    fn push_left(&mut self, mut new: i64) {
        while let [a, b, c, ..] = self.q[self.left..=self.right]
            && is_peak(new, a + b, b + c)
        {
            for block in [a + b, b + c] {
                self.left += 1;
                self.toggle(Side::Left, block);
            }
            new += c - a;
        }
        self.toggle(Side::Left, new);
        self.q[self.left - 1] = new - self.q[self.left];
        self.left -= 1;
    }

    #[inline(always)]
    fn push_right(&mut self, mut new: i64) {
        while let [.., c, b, a] = self.q[self.left..=self.right]
            && is_peak(c + b, b + a, new)
        {
            for block in [a + b, b + c] {
                self.right -= 1;
                self.toggle(Side::Right, block);
            }
            new += c - a;
        }
        self.toggle(Side::Right, new);
        self.q[self.right + 1] = new - self.q[self.right];
        self.right += 1;
    }

    /// Updates the lead for a block that is about to enter at `side`, or has
    /// just left it.
    ///
    /// The `k` larger blocks are a run at the far end, with alternating sum
    /// `A`. They keep their signs and all others flip, so in both directions
    /// `lead = 2A + (-1)^k block - lead`. `2A` may wrap; the result fits.
    #[inline(always)]
    fn toggle(&mut self, side: Side, block: i64) {
        let q = &self.q[self.left..=self.right];
        let blocks = q.len() - 1;
        let from_far_end = |i: usize| match side {
            Side::Left => q[blocks - i],
            Side::Right => q[i],
        };
        // On random input only a few are larger, and a search would mispredict its branches.
        let farthest = match side {
            Side::Left => q.last_chunk(),
            Side::Right => q.first_chunk(),
        };
        let k = match (self.avx2, farthest) {
            (Some(avx2), Some(q)) if let k @ ..8 = avx2.count_above(q, block) => k,
            _ => gallop(blocks, |i| from_far_end(i) + from_far_end(i + 1) > block),
        };
        let sign = if k % 2 == 0 { 1 } else { -1 };
        let larger = from_far_end(0) - sign * from_far_end(k);
        self.lead = (larger.wrapping_mul(2))
            .wrapping_add(sign * block)
            .wrapping_sub(self.lead);
    }
}

/// The length of the prefix of `0..len` on which `holds` is true, in time
/// logarithmic in that length.
#[inline(always)]
fn gallop(len: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut low, mut high) = (0, 0);
    while high < len && holds(high) {
        low = high + 1;
        high = 2 * high + 1;
    }
    high = high.min(len);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
