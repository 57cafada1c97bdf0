//! Exact analysis. Synchronous, and ignorant of the network.
//!
//! The *lead* of a run of numbers is how many points more than the opponent
//! the player to move takes from it. A *margin* is player one's final score
//! minus player two's. `docs/solver.md` explains the methods.

#[cfg(feature = "_embed")]
mod batch;
mod blocks;
mod chain;
mod classic;
#[cfg(feature = "_embed")]
mod condensed;
#[cfg(feature = "_embed")]
mod decimal_line;
mod ends;
mod evaluation;
mod fusion;
mod incremental;
#[cfg(feature = "_embed")]
mod lanes;
mod line;
mod opponent;
mod prediction;
mod puzzle;
mod random;
mod review;
mod runs;
mod sieve;
mod spans;
mod threads;
mod variant;

use std::convert::Infallible;

pub use blocks::{Block, Fused, Fusion, fuse};
pub use classic::{Algorithm, explain, predict_with};
pub use evaluation::{Evaluation, Stakes, evaluate};
pub use incremental::{Solution, Solver};
pub use line::{Trace, trace};
pub use opponent::{Level, choose_move};
pub(crate) use prediction::try_predict;
pub use prediction::{Choice, Prediction, predict};
pub use puzzle::{Difficulty, deal};
pub use review::{Grade, PlayerSummary, Review, ReviewedMove, Summary, review};
pub use runs::{Run, Runs};
pub(crate) use threads::side_by_side;
pub use variant::{Shape, Strategy, VariantTrace, trace_variant};
#[cfg(feature = "_embed")]
pub(crate) use {
    batch::{predict_small, trace_small},
    classic::{check_explainable, try_predict_with},
    condensed::Condensed,
    decimal_line::DecimalTrace,
    evaluation::EvaluatedMoves,
    fusion::larger_end,
    incremental::Reserve,
    lanes::MAX_LENGTH,
    line::try_trace,
    opponent::Extremes,
    puzzle::try_deal,
    review::{try_review, try_summarize},
    variant::{check_variant, try_trace_variant},
};

/// Long work calls this every few thousand steps, and stops at its first
/// error. The `try_*` functions take one; the public ones run to the end.
pub(crate) type Checkpoint<'a, E> = &'a (dyn Fn() -> Result<(), E> + Sync);

/// How many numbers are handled between two checkpoints.
const STRIDE: usize = 1 << 14;

/// Runs work that nothing can stop.
fn to_completion<T>(work: impl FnOnce(Checkpoint<Infallible>) -> Result<T, Infallible>) -> T {
    let Ok(result) = work(&|| Ok(()));
    result
}
