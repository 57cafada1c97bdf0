//! The optimal line of a game of any numbers, played from Solve's valley.

use super::runs::{Blocks, Run, Runs};
use super::sieve::{CHUNK, Sieve};
use super::{Checkpoint, Solution, fusion::stack, spans::Span};
use crate::game::{DecimalMove, DecimalPosition, Side, Total};
use crate::native::{Avx2, heap};

/// The moves of optimal play, made as they are asked for.
pub(crate) struct DecimalTrace {
    position: DecimalPosition,
    blocks: Runs,
    /// What is left of the block that is being played.
    run: Run,
}

impl DecimalTrace {
    /// Each number in the array, and at worst as a block.
    pub(crate) const NUMBER_BYTES: usize = size_of::<i128>() + size_of::<Span<i128>>();

    pub(crate) fn new<E>(
        position: DecimalPosition,
        checkpoint: Checkpoint<E>,
    ) -> Result<(Solution, Self), E> {
        let (mut valley, mut sum) = (heap::buffer(position.remaining().len()), 0);
        let (mut sieve, mut narrow) = (Sieve::new(Avx2::detect()), Vec::new());
        for nums in position.remaining().chunks(CHUNK) {
            checkpoint()?;
            sum += nums.iter().sum::<i128>();
            narrow.clear();
            narrow.extend(nums.iter().map_while(|&it| i64::try_from(it).ok()));
            match narrow.len() == nums.len() {
                true => sieve.join(&mut valley, &narrow, Total::of(&narrow), 1),
                false => stack(
                    &mut valley,
                    nums.iter().map(|&value| Span { value, len: 1 }),
                ),
            }
        }
        let blocks = Runs::new(Blocks::Wide(valley));
        let (mut scores, mover) = (position.scores, position.ply() % 2);
        let gain = sum.midpoint(blocks.lead(checkpoint)?);
        scores[mover] += gain;
        scores[1 - mover] += sum - gain;
        let solution = Solution::new(scores, position.places, position.nums().len() as u64);
        let (side, len) = (Side::Left, 0);
        let run = Run { side, len };
        Ok((
            solution,
            Self {
                position,
                blocks,
                run,
            },
        ))
    }

    pub(crate) fn heap_size(&self) -> usize {
        size_of_val(self.position.nums()) + self.blocks.heap_size()
    }
}

impl Iterator for DecimalTrace {
    type Item = DecimalMove;

    #[inline(always)]
    fn next(&mut self) -> Option<DecimalMove> {
        if self.run.len == 0 {
            self.run = self.blocks.next_block()?;
        }
        self.run.len -= 1;
        Some(self.position.take(self.run.side))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.position.remaining().len();
        (len, Some(len))
    }
}

impl ExactSizeIterator for DecimalTrace {}
