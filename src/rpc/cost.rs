//! What work takes, known before it starts.
//!
//! The memory figures are upper bounds; `docs/operations.md` lists them. The
//! time figures only choose where work runs, and need not be close.

use std::ops::Add;

use crate::wire::Size;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// Peak memory, beside the request's own bytes.
    pub(crate) bytes: usize,
    /// Roughly, nanoseconds of one core.
    pub(crate) steps: usize,
}

/// A number in the array, or a block in a valley.
pub(super) const NUMBER: usize = 8;
/// A played move, as an `i32` and as a `Side`.
pub(super) const PLAYED: usize = 5;

impl Cost {
    /// Of work that decodes the moves, and spends so much on each number.
    pub(super) fn linear(size: Size, bytes_per_number: usize, steps_per_number: usize) -> Self {
        Self {
            bytes: size.numbers * bytes_per_number + size.moves * PLAYED,
            steps: size.numbers * steps_per_number,
        }
    }

    pub(super) fn memory(bytes: usize) -> Self {
        Self { bytes, steps: 0 }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            steps: self.steps + other.steps,
        }
    }
}
