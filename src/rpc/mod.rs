//! The RPCs, one to a file, and the list of them. Nothing here does I/O.
//!
//! Where the command line has the RPC, the file's `answer` serves both.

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
mod many_games;
mod method;
pub(crate) mod predict;
mod replay;
mod reply;
pub(crate) mod review;
pub(crate) mod solve;
pub(crate) mod trace;
mod trace_decimal;
pub(crate) mod trace_variant;
pub(crate) mod validate;

#[cfg(feature = "service")]
pub(crate) use cost::Cost;
pub(crate) use method::{Limits, Method, Output, Plan, Work};
pub(crate) use reply::Reply;

use crate::api::proto;

/// Every method of the service. Routing, metrics and the conformance tests follow this.
pub(crate) static METHODS: &[Method] = &[
    Method::of::<proto::PredictRequest>("Predict", Output::Message),
    Method::of::<proto::BatchPredictRequest>("BatchPredict", Output::Message),
    Method::of::<proto::TraceRequest>("Trace", Output::Moves),
    Method::of::<proto::ReviewRequest>("Review", Output::Moves),
    Method::of::<proto::ExplainRequest>("Explain", Output::Message),
    solve::METHOD,
    Method::of::<proto::ExportRequest>("Export", Output::Rows),
    Method::of::<proto::ChooseMoveRequest>("ChooseMove", Output::Message),
    Method::of::<proto::DealRequest>("Deal", Output::Message),
    Method::of::<proto::TraceVariantRequest>("TraceVariant", Output::Moves),
    Method::of::<proto::TraceDecimalRequest>("TraceDecimal", Output::Moves),
];
