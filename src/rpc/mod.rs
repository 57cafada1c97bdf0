//! The RPCs, one to a file, and the list of them. Nothing here does I/O.
//!
//! Each file's `answer` gives the solver's own types. The service and the command line both call it.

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

pub(crate) use cost::Cost;
pub(crate) use method::{Limits, Method, Plan, Work};
pub(crate) use reply::Reply;

/// Every method of the service. Routing, metrics and the conformance tests follow this.
pub(crate) static METHODS: &[Method] = &[
    Method::unary::<predict::Predict>("Predict"),
    Method::unary::<batch_predict::BatchPredict>("BatchPredict"),
    Method::server_stream::<trace::Trace>("Trace"),
    Method::server_stream::<review::Review>("Review"),
    Method::unary::<explain::Explain>("Explain"),
    solve::METHOD,
    Method::server_stream::<export::Export>("Export"),
    Method::unary::<choose_move::ChooseMove>("ChooseMove"),
    Method::unary::<deal::Deal>("Deal"),
    Method::server_stream::<trace_variant::TraceVariant>("TraceVariant"),
];
