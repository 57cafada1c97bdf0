//! The best opening of a circle between best players, in O(n log n).
//!
//! An opening is worth its number minus the lead of all the others. So a window of the others
//! slides round the circle, and keeps its valley. `docs/solver.md` explains how a number leaves it.

use std::collections::VecDeque;

use crate::game::Side;
use crate::native::{heap, vectorized};
use crate::solver::{Checkpoint, STRIDE, chain::Chain, spans};

/// Places in the array written twice are kept in 32 bits.
pub(super) const MAX_NUMBERS: usize = i32::MAX as usize;

/// `nums` is not empty, and its absolute values sum to at most `i64::MAX`.
pub(super) fn best_opening<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<usize, E> {
    let count = nums.len();
    let mut window = Window::new(nums, checkpoint)?;
    let (mut opening, mut best) = (0, nums[0] - window.valley.lead());
    vectorized(
        #[inline(always)]
        || {
            for k in 1..count {
                if k % STRIDE == 0 {
                    checkpoint()?;
                }
                // In this order, it never holds a number twice.
                window.drop_first();
                window.push(nums[k - 1], count + k);
                let lead = nums[k] - window.valley.lead();
                if lead > best {
                    (opening, best) = (k, lead);
                }
            }
            Ok(opening)
        },
    )
}

/// The alternating sums of the array written twice. An odd run from `p` up to `r` is worth `at(p) + at(r)`.
struct Sums(Vec<i64>);

impl Sums {
    fn new(nums: &[i64]) -> Self {
        let (mut sums, mut sum) = (heap::buffer(nums.len() + 1), 0);
        sums.push(sum);
        sums.extend(nums.iter().map(|number| {
            sum = number - sum;
            sum
        }));
        Self(sums)
    }

    /// Those of the second time round may pass 64 bits.
    #[inline(always)]
    fn at(&self, place: u32) -> i128 {
        let (place, count) = (place as usize, self.0.len() - 1);
        let Some(place) = place.checked_sub(count) else {
            return self.0[place].into();
        };
        let carried = if place % 2 == 0 {
            self.0[count]
        } else {
            -self.0[count]
        };
        i128::from(self.0[place]) + i128::from(carried)
    }
}

/// For each place, the end of the longest piece that starts there and fuses into one block.
fn piece_ends<E>(sums: &Sums, checkpoint: Checkpoint<E>) -> Result<Vec<u32>, E> {
    let last = 2 * (sums.0.len() as u32 - 1);
    let mut ends = heap::buffer(last as usize + 1);
    ends.resize(last as usize + 1, last + 1);
    for start in (0..last).rev() {
        if (start as usize).is_multiple_of(STRIDE) {
            checkpoint()?;
        }
        let (sum, mut end) = (sums.at(start), start + 1);
        while let Some(&after) = ends.get(end as usize)
            && after <= last
            && sum < sums.at(after)
        {
            end = ends[after as usize];
        }
        ends[start as usize] = end;
    }
    Ok(ends)
}

/// A run of the array written twice, as a valley.
struct Window {
    valley: Chain,
    /// Where each block starts, and where the last one ends.
    bounds: VecDeque<u32>,
    sums: Sums,
    piece_ends: Vec<u32>,
    /// The starts of the pieces that are about to join.
    pieces: Vec<u32>,
}

impl Window {
    /// All numbers but the first.
    fn new<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<Self, E> {
        let (mut bounds, mut end) = (VecDeque::with_capacity(nums.len()), 1);
        bounds.push_back(end);
        let blocks = spans::valley(&nums[1..], checkpoint)?;
        bounds.extend(blocks.iter().map(|block| {
            end += block.len as u32;
            end
        }));
        let blocks = Vec::from_iter(blocks.into_iter().map(|block| block.value));
        // The valley wanders, and is moved back once it has come this far.
        let room = nums.len() / 4 + 1;
        let valley = Chain::new(&blocks, room, room + nums.len() - blocks.len());
        drop(blocks);
        let sums = Sums::new(nums);
        Ok(Self {
            valley,
            bounds,
            piece_ends: piece_ends(&sums, checkpoint)?,
            sums,
            pieces: Vec::with_capacity(nums.len()),
        })
    }

    /// Joins `number` at the right, so that the window ends at `end`.
    #[inline(always)]
    fn push(&mut self, number: i64, end: usize) {
        self.valley.make_room();
        self.valley.push(Side::Right, number);
        self.bounds.truncate(self.valley.len());
        self.bounds.push_back(end as u32);
    }

    /// Takes off the first block, and joins again all of it but its first number.
    #[inline(always)]
    fn drop_first(&mut self) {
        self.valley.pop_left();
        let mut start = self.bounds.pop_front().expect("the window has a number") + 1;
        let mut end = self.bounds[0];
        while start < end {
            self.pieces.push(start);
            start = self.piece_ends[start as usize];
        }
        while let Some(start) = self.pieces.pop() {
            self.valley.make_room();
            (self.valley).push(Side::Left, (self.sums.at(start) + self.sums.at(end)) as i64);
            while self.bounds.len() > self.valley.len() {
                self.bounds.pop_front();
            }
            self.bounds.push_front(start);
            end = start;
        }
    }
}
