//! Fusion step by step, for those who ask why a line is best.

use super::fusion::{Fusible, stack_reporting};
use crate::game::Position;

/// Neighbouring numbers that act as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// Where its first number stands in the whole array, from 0.
    pub start: usize,
    /// How many numbers it has, which is always odd.
    pub length: usize,
    /// How many points more than the opponent its opener takes from it.
    pub worth: i64,
}

impl Fusible for Block {
    fn value(self) -> impl Ord {
        self.worth
    }

    fn fuse(left: Self, peak: Self, right: Self) -> Self {
        Self {
            start: left.start,
            length: left.length + peak.length + right.length,
            worth: Fusible::fuse(left.worth, peak.worth, right.worth),
        }
    }
}

/// A peak and its two neighbours, which become one block that is worth `left - peak + right`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fusion {
    /// It is worth less than the peak.
    pub left: Block,
    /// The block in the middle.
    pub peak: Block,
    /// It is worth no more than the peak.
    pub right: Block,
}

/// The blocks of a position, and how they came about. See [`fuse`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fused {
    /// In order. The leftmost peak is fused first.
    pub fusions: Vec<Fusion>,
    /// From left to right. Their worths fall, and then rise.
    pub blocks: Vec<Block>,
}

/// Fuses the peaks of the numbers that are left until none remains, in O(n).
///
/// That tells why [`trace`](crate::trace) plays its line: it takes the end block that is
/// worth more, the left one on a tie, and all of its numbers from that side.
///
/// ```
/// use game_analyzer::{Position, fuse};
///
/// let fused = fuse(&Position::new(vec![6, 4, 9, 7, 1, 5])?);
/// assert_eq!(fused.fusions[0].peak.worth, 9);
/// assert_eq!(Vec::from_iter(fused.blocks.iter().map(|block| block.worth)), [6, 2, 1, 5]);
/// # Ok::<(), game_analyzer::Error>(())
/// ```
pub fn fuse(position: &Position) -> Fused {
    let numbers = (position.start()..).zip(position.remaining());
    let blocks = numbers.map(|(start, &worth)| Block {
        start,
        length: 1,
        worth,
    });
    let mut fused = Fused::default();
    stack_reporting(&mut fused.blocks, blocks, |[left, peak, right]| {
        fused.fusions.push(Fusion { left, peak, right });
    });
    fused
}
