//! The RPCs, one to a file, and the list of them. Nothing here does I/O.
//!
//! Where the command line has the RPC, the file's `answer` gives the solver's own types, and serves both.

// Only the Python extension is built without `service`, and reads less of each RPC.
#![cfg_attr(not(feature = "service"), expect(dead_code))]

mod batch_predict;
mod choose_move;
#[cfg(any(test, fuzzing))]
pub mod conformance;
mod cost;
pub(crate) mod deal;
pub(crate) mod explain;
pub(crate) mod export;
mod method;
pub(crate) mod predict;
mod replay;
mod reply;
pub(crate) mod review;
pub(crate) mod solve;
pub(crate) mod trace;
pub(crate) mod trace_variant;
mod validate;

#[cfg(feature = "service")]
pub(crate) use cost::Cost;
pub(crate) use method::{Limits, Method, Output, Plan, Work};
pub(crate) use reply::Reply;

/// Every method of the service. Routing, metrics and the conformance tests follow this.
pub(crate) static METHODS: &[Method] = &[
    Method::of::<predict::Predict>("Predict", Output::Message),
    Method::of::<batch_predict::BatchPredict>("BatchPredict", Output::Message),
    Method::of::<trace::Trace>("Trace", Output::Moves),
    Method::of::<review::Review>("Review", Output::Moves),
    Method::of::<explain::Explain>("Explain", Output::Message),
    solve::METHOD,
    Method::of::<export::Export>("Export", Output::Rows),
    Method::of::<choose_move::ChooseMove>("ChooseMove", Output::Message),
    Method::of::<deal::Deal>("Deal", Output::Message),
    Method::of::<trace_variant::TraceVariant>("TraceVariant", Output::Moves),
];
