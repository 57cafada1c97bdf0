//! The `GameAnalyzer` service, for a tonic server of your own.
//!
//! ```no_run
//! use game_analyzer::service::Analyzer;
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let analyzer = Analyzer::builder().memory_budget(512 << 20).build()?;
//! analyzer
//!     .server()
//!     .add_service(analyzer)
//!     .serve("127.0.0.1:50051".parse()?)
//!     .await?;
//! # Ok(())
//! # }
//! ```
//!
//! It speaks gRPC, Connect and plain HTTP. The memory budget, the queues, deadlines, error reasons and stall
//! protection are part of the service. TLS, tokens, health, reflection and metrics are your server's.

mod analyzer;
mod builder;
mod call;
mod connect;
mod detection;
mod encoder;
mod ending;
mod envelope;
mod exchange;
mod framing;
mod grpc;
mod headers;
pub(crate) mod http2;
mod plain;
mod protocol;
mod reader;
mod response;
mod shared;
mod spans;
mod stall_guard;
#[cfg(feature = "cli")]
mod supervised;

pub use analyzer::Analyzer;
pub use builder::{Builder, InvalidLimit};
#[cfg(feature = "cli")]
pub(crate) use {
    builder::{
        DEFAULT_MAX_NUMBERS, DEFAULT_MEMORY_BUDGET, MAX_DURATION, MAX_NUMBERS, MEMORY_BUDGET,
    },
    call::Observer,
    detection::{needs_grpc, needs_http2},
    headers::negotiate,
    stall_guard::charge,
    supervised::supervise,
};
pub(crate) use {
    call::Call,
    detection::{detect, is_get, method_at, no_such_method, without_body_for_head},
    exchange::exchange,
    headers::ContentType,
    plain::PlainStream,
    protocol::{Protocol, Refusal},
    reader::discard,
    shared::{Connection, Supervisor},
};
