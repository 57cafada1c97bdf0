//! Solves games of one length side by side, each in its lane of a vector.
//!
//! Fusing a dozen numbers is mostly mispredicted branches. The quadratic methods here
//! have none, so the compiler turns them into vector instructions on any processor.

use std::ops::{Add, Sub};
use std::{array, cell::Cell};

use super::{Evaluation, larger_end};
use crate::game::Side;

pub(super) const LANES: usize = 16;
/// The most numbers in a small game.
pub(crate) const MAX_LENGTH: usize = 32;

/// The numbers at one place of each game.
pub(super) type Lanes<N> = [N; LANES];

/// Lanes for each place of a game, and one more. No vector of them straddles two cache lines.
#[repr(align(64))]
pub(super) struct Places<N>(pub(super) [Lanes<N>; MAX_LENGTH + 1]);

impl<N: Width> Places<N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([[N::default(); LANES]; MAX_LENGTH + 1])
    }
}

/// An integer that is exact for games whose absolute values sum to at most its `MAX`.
pub(super) trait Width:
    Copy + Default + Ord + Add<Output = Self> + Sub<Output = Self> + Into<i64>
{
    const MIN: Self;
    const MAX: Self;

    fn narrow(number: i64) -> Self;
}

macro_rules! widths {
    ($($width:ty),*) => {$(
        impl Width for $width {
            const MIN: Self = Self::MIN;
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn narrow(number: i64) -> Self {
                number as Self
            }
        }
    )*};
}
widths!(i16, i32, i64);

/// What is found out about games, in lanes of any width.
pub(super) trait Kernel {
    type Answer: Copy;

    /// Hands the answer of each lane to `put`.
    fn solve<N: Width>(nums: &[Lanes<N>], put: impl FnMut(usize, Self::Answer));
}

/// The sum of the numbers, what each first move leads to, and the one that the line plays.
pub(super) struct Opening;

impl Kernel for Opening {
    type Answer = (i64, Evaluation, Side);

    #[inline(always)]
    fn solve<N: Width>(nums: &[Lanes<N>], mut put: impl FnMut(usize, Self::Answer)) {
        let last = nums.len() - 1;
        let (mut left, mut right) = (EndBlock::new(nums[0]), EndBlock::new(nums[last]));
        for reach in (2..=last).step_by(2) {
            left.extend(Side::Left, nums[reach - 1], nums[reach]);
            right.extend(Side::Right, nums[last + 1 - reach], nums[last - reach]);
        }
        // By its start, what player one gets of each stretch of `len` numbers. Each round adds a move and its reply.
        let (scores, mut sums) = (&mut Places::new().0, [N::default(); LANES]);
        for (score, &number) in scores.iter_mut().zip(nums) {
            sums = each(sums, number, N::add);
            if nums.len() % 2 == 1 {
                *score = number;
            }
        }
        let (mut if_left, mut if_right) = (nums[0], nums[0]);
        let scores = Cell::from_mut(&mut scores[..]).as_slice_of_cells();
        for len in (nums.len() % 2..last).step_by(2) {
            let mut after_right = each(scores[0].get(), scores[1].get(), N::min);
            let ends = nums.iter().zip(&nums[len + 1..]);
            for ((&first, &last), [score, second, third]) in ends.zip(scores.array_windows()) {
                let after_left = each(second.get(), third.get(), N::min);
                if_left = each(first, after_left, N::add);
                if_right = each(last, after_right, N::add);
                score.set(each(if_left, if_right, N::max));
                after_right = after_left;
            }
        }
        let [if_left, if_right] = [if_left, if_right].map(|it| minus(it, minus(sums, it)));
        for lane in 0..LANES {
            let evaluation = Evaluation {
                margin_if_left: if_left[lane].into(),
                margin_if_right: if_right[lane].into(),
            };
            let side = larger_end(left.worth[lane], right.worth[lane]);
            put(lane, (sums[lane].into(), evaluation, side));
        }
    }
}

/// The line, with a bit for each ply that is set if it takes from the right.
pub(super) struct Line;

impl Kernel for Line {
    type Answer = u32;

    #[inline(always)]
    fn solve<N: Width>(nums: &[Lanes<N>], mut put: impl FnMut(usize, u32)) {
        // The blocks that begin at each place, and those that end there.
        let mut lefts = [EndBlock::new(nums[0]); MAX_LENGTH];
        for (block, &first) in lefts.iter_mut().zip(nums) {
            *block = EndBlock::new(first);
        }
        let mut rights = lefts;
        // By the count of the numbers that are left, a bit for each start from which the left goes first.
        let mut goes_left = [[0_u32; LANES]; MAX_LENGTH];
        for (reach, starts) in goes_left[..nums.len()].iter_mut().enumerate() {
            for start in 0..nums.len() - reach {
                let end = start + reach;
                if reach > 0 && reach % 2 == 0 {
                    lefts[start].extend(Side::Left, nums[end - 1], nums[end]);
                    rights[end].extend(Side::Right, nums[start + 1], nums[start]);
                }
                let (left, right) = (lefts[start].worth, rights[end].worth);
                let is_left = |lane: usize| larger_end(left[lane], right[lane]) == Side::Left;
                let bits = array::from_fn(|lane| if is_left(lane) { 1 << start } else { 0 });
                *starts = each(*starts, bits, |a, b| a | b);
            }
        }
        // Each game's start is one bit, which moves up when the left is taken.
        let (mut start, mut line) = ([1_u32; LANES], [0; LANES]);
        for (ply, &starts) in goes_left[..nums.len()].iter().rev().enumerate() {
            let step = each(starts, start, |a, b| a & b);
            start = each(start, step, u32::wrapping_add);
            line = each(line, step, |line, step| {
                line | if step == 0 { 1 << ply } else { 0 }
            });
        }
        line.into_iter()
            .enumerate()
            .for_each(|(lane, line)| put(lane, line));
    }
}

/// The block that fusion leaves at one end.
///
/// The players take numbers from that end in turn. The block goes on while each reply leaves
/// its opener behind, and it is worth the least lead that the opener has had after a move.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct EndBlock<N> {
    lead: Lanes<N>,
    worth: Lanes<N>,
    /// `MIN` while the block goes on, and then `MAX`, which no later lead gets below.
    floor: Lanes<N>,
}

impl<N: Width> EndBlock<N> {
    #[inline(always)]
    fn new(first: Lanes<N>) -> Self {
        Self {
            lead: first,
            worth: first,
            floor: [N::MIN; LANES],
        }
    }

    #[inline(always)]
    fn extend(&mut self, side: Side, reply: Lanes<N>, next: Lanes<N>) {
        // A peak is above its left neighbour, and at least as high as its right one.
        let ahead = N::narrow(i64::from(side == Side::Right));
        let lead = minus(self.lead, reply);
        self.floor = each(
            self.floor,
            lead,
            |floor, lead| if lead < ahead { floor } else { N::MAX },
        );
        self.lead = each(lead, next, N::add);
        self.worth = each(self.worth, each(self.lead, self.floor, N::max), N::min);
    }
}

#[inline(always)]
fn minus<N: Width>(a: Lanes<N>, b: Lanes<N>) -> Lanes<N> {
    each(a, b, N::sub)
}

#[inline(always)]
fn each<N: Copy>(mut a: Lanes<N>, b: Lanes<N>, combine: impl Fn(N, N) -> N) -> Lanes<N> {
    for lane in 0..LANES {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}
