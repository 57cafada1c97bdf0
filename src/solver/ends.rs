//! Plays a valley out, to weigh the two moves of a position.

use super::fusion::{is_peak, join_right, larger_end};
use crate::game::Side;

/// Even, so that the same player is to move after so many blocks.
const RUN: usize = 64;

/// The lead of a valley: its blocks' alternating sum, from the largest down.
pub(super) fn lead(valley: &[i64]) -> i64 {
    let mut playout = Playout::new(valley);
    playout.play_down_to(0);
    playout.lead
}

/// What the player to move gains on the opponent by taking `first`, and by
/// taking `last`, and the side that the line plays. `inner` is the valley of
/// the numbers between, so one fusion serves both moves.
pub(super) fn weigh(first: i64, inner: &[i64], last: i64) -> (i64, i64, Side) {
    let (right, before_right) = join_right(inner, last);
    let (left, after_left) = join_left(first, inner);
    let mut if_left = Playout::flanked(before_right, Side::Right, right);
    let mut if_right = Playout::flanked(after_left, Side::Left, left);
    // The two soon have the same blocks left, and those are played only once.
    while !std::ptr::eq(if_left.blocks, if_right.blocks) {
        match (if_left.blocks.len(), if_right.blocks.len()) {
            (0, 0) => break,
            (left, right) if left >= right => if_left.play_down_to(right.min(left - 1)),
            (left, _) => if_right.play_down_to(left),
        }
    }
    let shared = lead(if_left.blocks);

    let side = match join_left(first, before_right) {
        // The whole game is one block.
        (left, &[middle]) if is_peak(left, middle, right) => Side::Left,
        (left, _) => larger_end(left, right),
    };
    (
        first - if_left.finish(shared),
        last - if_right.finish(shared),
        side,
    )
}

/// The block that `new` becomes at a valley's left end, and the blocks after it.
fn join_left(mut new: i64, mut valley: &[i64]) -> (i64, &[i64]) {
    while let [end, inner, rest @ ..] = valley
        && is_peak(new, *end, *inner)
    {
        (new, valley) = (new + inner - end, rest);
    }
    (new, valley)
}

/// A valley partly played.
struct Playout<'a> {
    blocks: &'a [i64],
    /// So far, for the player who began.
    lead: i64,
    /// 1 on that player's turn, and -1 on the opponent's.
    sign: i64,
}

impl<'a> Playout<'a> {
    fn new(blocks: &'a [i64]) -> Self {
        Self {
            blocks,
            lead: 0,
            sign: 1,
        }
    }

    /// Plays a valley that has one more block at `side`, until that block is taken.
    fn flanked(blocks: &'a [i64], side: Side, flank: i64) -> Self {
        let mut playout = Self::new(blocks);
        while let ([far, rest @ ..], Side::Right) | ([rest @ .., far], Side::Left) =
            (playout.blocks, side)
            && *far > flank
        {
            playout.take(*far, rest);
        }
        playout.take(flank, playout.blocks);
        playout
    }

    /// Takes the larger end until only `len` blocks are left.
    fn play_down_to(&mut self, len: usize) {
        while self.blocks.len() > len {
            let count = RUN.min(self.blocks.len() - len);
            if count < RUN || !self.take_run() {
                (0..count).for_each(|_| self.step());
            }
        }
    }

    /// Takes [`RUN`] blocks at once, if they all come from one end.
    #[inline(always)]
    fn take_run(&mut self) -> bool {
        let alternating = |run: &[i64]| run.as_chunks().0.iter().map(|[a, b]| a - b).sum::<i64>();
        let (head, after) = self.blocks.split_at(RUN);
        let (before, tail) = self.blocks.split_at(after.len());
        let (gain, rest) = if after.last().is_some_and(|&right| head[RUN - 1] >= right) {
            (alternating(head), after)
        } else if tail[0] > head[0] {
            (-alternating(tail), before)
        } else {
            return false;
        };
        (self.lead, self.blocks) = (self.lead + self.sign * gain, rest);
        true
    }

    #[inline(always)]
    fn step(&mut self) {
        let (left, right) = (self.blocks[0], self.blocks[self.blocks.len() - 1]);
        let start = usize::from(larger_end(left, right) == Side::Left);
        self.take(
            left.max(right),
            &self.blocks[start..][..self.blocks.len() - 1],
        );
    }

    #[inline(always)]
    fn take(&mut self, block: i64, rest: &'a [i64]) {
        self.lead += self.sign * block;
        (self.sign, self.blocks) = (-self.sign, rest);
    }

    /// The whole lead, given that of the blocks left.
    fn finish(self, rest: i64) -> i64 {
        self.lead + self.sign * rest
    }
}
