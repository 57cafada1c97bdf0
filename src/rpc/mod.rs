//! The RPCs, one to a file, and the list of them. Nothing here does I/O.

#[cfg(any(test, fuzzing))]
pub mod conformance;
mod convert;
mod cost;
mod method;
mod replay;
mod reply;

pub(crate) use cost::{Cost, Forecast};
pub(crate) use method::{Handler, IncrementalRpc, Limits, Method, Plan, ReplyPlan, Work};
pub(crate) use replay::Replay;
pub(crate) use reply::{Reply, Response};

/// Declares each RPC's module, and lists the RPCs.
macro_rules! rpcs {
    ($($shape:ident $module:ident::$name:ident,)*) => {
        $(pub(crate) mod $module;)*

        /// Every method of the service. Routing, metrics and the conformance tests follow this.
        pub(crate) static METHODS: &[Method] =
            &[$(Method::$shape::<$module::$name>(stringify!($name))),*];
    };
}

rpcs! {
    unary predict::Predict,
    unary batch_predict::BatchPredict,
    server_stream trace::Trace,
    server_stream review::Review,
    unary explain::Explain,
    bidi_stream solve::Solve,
    server_stream export::Export,
    unary choose_move::ChooseMove,
    unary deal::Deal,
}
