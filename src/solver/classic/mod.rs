//! The four textbook algorithms. Each computes the same recurrence:
//!
//! ```text
//! lead(i, i) = a[i]
//! lead(i, j) = max(a[i] - lead(i + 1, j), a[j] - lead(i, j - 1))
//! ```

mod memoized;
mod minimax;
mod rolling_row;
mod table;

use super::{Checkpoint, Evaluation, Prediction, to_completion, try_predict};
use crate::game::{Error, Position};

/// How margins are computed. Every algorithm gives the same prediction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// Fusion, O(n) time.
    #[default]
    Linear,
    /// Plain minimax recursion, O(2^n) time. At most 24 numbers left.
    Minimax,
    /// Memoized recursion, O(n²) time and space. At most 2,000 numbers left.
    Memoized,
    /// Bottom-up table, O(n²) time and space. At most 2,000 numbers left.
    Table,
    /// One table row reused, O(n²) time, O(n) space. At most 20,000 numbers left.
    RollingRow,
}

impl Algorithm {
    /// Fails if this algorithm does not take so many numbers.
    pub(crate) fn check(self, numbers: usize) -> Result<(), Error> {
        match self {
            Self::Linear => Ok(()),
            Self::Minimax => Error::check_length("the minimax algorithm", 24, numbers),
            Self::Memoized => Error::check_length("the memoized algorithm", 2_000, numbers),
            Self::Table => Error::check_length("the table algorithm", 2_000, numbers),
            Self::RollingRow => Error::check_length("the rolling-row algorithm", 20_000, numbers),
        }
    }
}

pub(crate) fn check_explainable(numbers: usize) -> Result<(), Error> {
    Error::check_length("Explain", 500, numbers)
}

/// Like [`predict`](crate::predict), with the margins computed by `algorithm`.
///
/// # Errors
///
/// [`Error::TooLargeForAlgorithm`] if more numbers are left than it takes.
pub fn predict_with(position: &Position, algorithm: Algorithm) -> Result<Prediction, Error> {
    try_predict_with(position, algorithm, &|| Ok(()))
}

pub(crate) fn try_predict_with<E: From<Error>>(
    position: &Position,
    algorithm: Algorithm,
    checkpoint: Checkpoint<E>,
) -> Result<Prediction, E> {
    let nums = position.remaining();
    algorithm.check(nums.len())?;
    // Only fusion knows which of two equally good moves the line plays.
    let fused = try_predict(position, checkpoint)?;
    let Some(mut choice) = fused.next else {
        return Ok(fused);
    };
    let lead = match algorithm {
        Algorithm::Linear => return Ok(fused),
        Algorithm::Minimax => minimax::lead,
        Algorithm::Memoized => memoized::lead,
        Algorithm::Table => table::lead,
        Algorithm::RollingRow => rolling_row::lead,
    };
    let after_left = lead(&nums[1..], checkpoint)?;
    let after_right = lead(&nums[..nums.len() - 1], checkpoint)?;
    choice.evaluation = Evaluation::from_replies(position, after_left, after_right);
    Ok(Prediction::new(position.sum(), choice))
}

/// The dynamic-programming table of the numbers that are left.
///
/// In row `i`, entry `k` is how many points more than the opponent the player
/// to move takes from numbers `i` through `i + k`.
///
/// # Errors
///
/// [`Error::TooLargeForAlgorithm`] if more than 500 numbers are left.
pub fn explain(position: &Position) -> Result<Vec<Vec<i64>>, Error> {
    let nums = position.remaining();
    check_explainable(nums.len())?;
    Ok(to_completion(|checkpoint| table::rows(nums, checkpoint)))
}
