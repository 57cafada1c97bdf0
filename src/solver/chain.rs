//! A valley that grows at either end and keeps its lead, in O(log n) a number.
//!
//! It stores *boundaries*: block `i` is `q[i] + q[i + 1]`. The alternating sum
//! of any run of blocks is then a sum or difference of two boundaries, and
//! fusing deletes boundaries without changing the others. Boundaries may wrap; blocks fit.

use std::num::Wrapping;

use super::{ends, fusion::is_peak};
use crate::{game::Side, native::Avx2};

/// So many blocks at an end are compared at once. `q` has as much to spare at each of its ends.
const WINDOW: usize = 8;

pub(super) struct Chain {
    /// `q[left..=right]` is in use.
    q: Vec<i64>,
    left: usize,
    right: usize,
    lead: i64,
    /// For each side, where the latest search for a block of that side ended.
    found: [usize; 2],
    avx2: Option<Avx2>,
}

impl Chain {
    /// Starts from a valley, with room for so many more numbers on each side.
    pub(super) fn new(valley: &[i64], room_left: usize, room_right: usize) -> Self {
        let (left, right) = (WINDOW + room_left, WINDOW + room_left + valley.len());
        let mut q = vec![0; right + room_right + WINDOW + 1];
        for (i, block) in (left..).zip(valley) {
            q[i + 1] = block.wrapping_sub(q[i]);
        }
        let lead = ends::lead(valley);
        Self {
            q,
            left,
            right,
            lead,
            found: [right, left],
            avx2: Avx2::detect(),
        }
    }

    pub(super) fn lead(&self) -> i64 {
        self.lead
    }

    /// How many blocks it has.
    pub(super) fn len(&self) -> usize {
        self.right - self.left
    }

    /// Moves the blocks to the middle if an end has no room left, for a valley that also loses blocks.
    #[inline(always)]
    pub(super) fn make_room(&mut self) {
        if self.left == WINDOW || self.right + WINDOW + 1 == self.q.len() {
            let left = (self.q.len() - self.len()) / 2;
            self.q.copy_within(self.left..=self.right, left);
            (self.left, self.right) = (left, left + self.len());
        }
    }

    /// It must have a block.
    #[inline(always)]
    pub(super) fn pop_left(&mut self) {
        let block = self.q[self.left].wrapping_add(self.q[self.left + 1]);
        self.left += 1;
        self.toggle(Side::Left, block);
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
            && let (end, inner) = (a.wrapping_add(b), b.wrapping_add(c))
            && is_peak(new, end, inner)
        {
            for block in [end, inner] {
                self.left += 1;
                self.toggle(Side::Left, block);
            }
            new += inner - end;
        }
        self.toggle(Side::Left, new);
        self.q[self.left - 1] = new.wrapping_sub(self.q[self.left]);
        self.left -= 1;
    }

    #[inline(always)]
    fn push_right(&mut self, mut new: i64) {
        while let [.., c, b, a] = self.q[self.left..=self.right]
            && let (end, inner) = (a.wrapping_add(b), b.wrapping_add(c))
            && is_peak(inner, end, new)
        {
            for block in [end, inner] {
                self.right -= 1;
                self.toggle(Side::Right, block);
            }
            new += inner - end;
        }
        self.toggle(Side::Right, new);
        self.q[self.right + 1] = new.wrapping_sub(self.q[self.right]);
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
        let window = match side {
            Side::Left => self.q[..=self.right].last_chunk(),
            Side::Right => self.q[self.left..].first_chunk(),
        };
        let window: &[i64; WINDOW + 1] = window.expect("the boundaries are padded");
        let larger = match self.avx2 {
            Some(avx2) => avx2.sums_above(window, block),
            None => (0..WINDOW).fold(0, |bits, i| {
                bits | u8::from(window[i].wrapping_add(window[i + 1]) > block) << i
            }),
        };
        let run = match side {
            Side::Left => larger.leading_ones(),
            Side::Right => larger.trailing_ones(),
        };
        let k = match blocks.min(run as usize) {
            k @ ..WINDOW => k,
            _ => {
                let is_larger =
                    |i: usize| from_far_end(i).wrapping_add(from_far_end(i + 1)) > block;
                if is_larger(blocks - 1) {
                    blocks
                } else {
                    // In a long valley, the next block of a side tends to be much like the last.
                    let (far_end, found) = match side {
                        Side::Left => (self.right, &mut self.found[0]),
                        Side::Right => (self.left, &mut self.found[1]),
                    };
                    let k = gallop(
                        far_end.abs_diff(*found).min(blocks - 1),
                        blocks - 1,
                        is_larger,
                    );
                    *found = if side == Side::Left {
                        far_end - k
                    } else {
                        far_end + k
                    };
                    k
                }
            }
        };
        let sign = Wrapping(if k % 2 == 0 { 1 } else { -1 });
        let larger = Wrapping(from_far_end(0)) - sign * Wrapping(from_far_end(k));
        self.lead = (larger + larger + sign * Wrapping(block) - Wrapping(self.lead)).0;
    }
}

/// The length of the prefix of `0..=last` on which `holds` is true, which it is not at `last`.
/// The time is logarithmic in the distance of that length from `guess`.
#[inline(always)]
fn gallop(guess: usize, last: usize, holds: impl Fn(usize) -> bool) -> usize {
    // The answer is within `low..=high`.
    let (mut low, mut high, mut stride) = (guess, guess, 1);
    while holds(high) {
        (low, high, stride) = (high + 1, (high + stride).min(last), 2 * stride);
    }
    while low > 0 && !holds(low - 1) {
        (low, high, stride) = (low.saturating_sub(stride), low - 1, 2 * stride);
    }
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
