//! What answering takes, known from a request's counts before it is decoded.
//!
//! The memory figures are upper bounds; `docs/operations.md` lists them. The
//! time figures only choose where work runs, and need not be close.

use super::wire::Size;
use crate::solver::Algorithm;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// Peak memory, beside the request's own bytes.
    pub(crate) bytes: usize,
    /// Roughly, nanoseconds of one core.
    pub(crate) steps: usize,
}

/// A number in the array, or a block in a valley.
const NUMBER: usize = 8;
/// A played move, as an `i32` and as a `Side`.
const PLAYED: usize = 5;
/// A block of the line, with its length.
const BLOCK: usize = 16;
/// A move's side and evaluation, and its boundary in the chain.
const EVALUATED: usize = 25;
/// A batch's result as a message, encoded and compressed, with room for growth.
const BATCH_RESULT: usize = 1024;

impl Cost {
    fn linear(size: Size, bytes_per_number: usize, steps_per_number: usize) -> Self {
        Self {
            bytes: size.numbers * bytes_per_number + size.moves * PLAYED,
            steps: size.numbers * steps_per_number,
        }
    }

    /// The array and its valley, or the valleys of two halves and of the whole.
    /// `algorithm` must take as many numbers as are left.
    pub(super) fn predict(size: Size, algorithm: Algorithm) -> Self {
        let left = size.numbers - size.moves;
        let (bytes, steps) = match algorithm {
            Algorithm::Linear => (0, 0),
            Algorithm::Minimax => (0, 8 << left),
            Algorithm::Memoized => (8 * left * (left + 8), 10 * left * left),
            Algorithm::Table => (4 * left * (left + 16), 4 * left * left),
            Algorithm::RollingRow => (0, left * left),
        };
        Self::linear(size, 2 * NUMBER, 10).plus(Self { bytes, steps })
    }

    pub(super) fn batch(size: Size, games: usize) -> Self {
        let (bytes, steps) = (games * BATCH_RESULT, games * 1_000);
        Self::predict(size, Algorithm::Linear).plus(Self { bytes, steps })
    }

    pub(super) fn trace(size: Size) -> Self {
        Self::linear(size, NUMBER + BLOCK, 20)
    }

    /// Review, or Trace with `evaluate`.
    pub(super) fn evaluation(size: Size) -> Self {
        Self::linear(size, NUMBER + EVALUATED, 100)
    }

    /// The table, and the reply encoded and compressed.
    pub(super) fn explain(size: Size) -> Self {
        let cells = size.numbers * (size.numbers + 1) / 2;
        Self {
            bytes: 48 * cells + 64 * size.numbers,
            steps: 20 * cells,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            steps: self.steps + other.steps,
        }
    }
}
