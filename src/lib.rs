//! Exact analysis of the take-from-either-end game.
//!
//! Two players alternately take a number from either end of an array. The
//! higher total wins, and a tie goes to player one.
//!
//! The functions here are synchronous and need no server:
//!
//! ```
//! use game_analyzer::{Grade, Player, Position, Side, predict, review, trace};
//!
//! let start = Position::new(vec![1, 5, 233, 7])?;
//!
//! let prediction = predict(&start);
//! assert_eq!((prediction.winner(), prediction.margin()), (Player::One, 222));
//!
//! let taken: Vec<i64> = trace(&start).map(|step| step.value).collect();
//! assert_eq!(taken, [1, 5, 233, 7]);
//!
//! let grades: Vec<Grade> = review(&start, vec![Side::Right])?.map(|step| step.grade).collect();
//! assert_eq!(grades, [Grade::Blunder]);
//! # Ok::<(), game_analyzer::Error>(())
//! ```
//!
//! [`Solver`] takes decimals, any 64-bit integers and any length, in parts. [`fuse`] tells why
//! a line is best, and [`trace_variant`] plays circles and greedy players.
//!
//! | Feature | Adds |
//! |---|---|
//! | `proto` | The module `proto`: the messages and the stubs of the gRPC service |
//! | `client` | The module `client`, which retries and resumes, and `proto` without the server's stubs |
//! | `service` | `proto`, and the module `service`: that service, for a tonic server of your own |
//! | `cli` | All of those, and the `game-analyzer` binary: the standalone server and the command line |
//!
//! All are on by default.

#[cfg(feature = "service")]
mod admission;
#[cfg(any(feature = "_stubs", feature = "_embed"))]
mod api;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "client")]
pub mod client;
#[cfg(feature = "_embed")]
#[doc(hidden)]
pub mod embed;
mod game;
mod native;
#[cfg(feature = "_embed")]
mod rpc;
#[cfg(feature = "cli")]
mod server;
#[cfg(feature = "service")]
pub mod service;
mod solver;
#[cfg(feature = "_embed")]
mod wire;

#[cfg(feature = "_stubs")]
pub use api::proto;
pub use game::{Decimal, Error, Move, Player, Position, Scores, Side};
#[cfg(all(fuzzing, feature = "service"))]
pub use rpc::conformance;
pub use solver::{
    Algorithm, Block, Choice, Difficulty, Evaluation, Fused, Fusion, Grade, Level, PlayerSummary,
    Prediction, Review, ReviewedMove, Run, Runs, Shape, Solution, Solver, Stakes, Strategy,
    Summary, Trace, VariantTrace, choose_move, deal, evaluate, explain, fuse, predict,
    predict_with, review, trace, trace_variant,
};

/// Tests the examples of this page.
#[cfg(all(doctest, feature = "proto"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

/// Settings under which a property test runs the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
