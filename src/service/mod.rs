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
//! It speaks gRPC and Connect. The memory budget, the queues, deadlines, error reasons and stall
//! protection are part of the service. TLS, tokens, health, reflection and metrics are your server's.

mod analyzer;
mod builder;
mod connect;
mod connection;
mod exchange;
mod framer;
mod grpc;
mod protocol;
mod reader;
mod stall_guard;
mod supervisor;
mod terms;
mod transport;

pub use analyzer::Analyzer;
pub use builder::{Builder, InvalidLimit};
pub(crate) use {
    builder::{
        DEFAULT_MAX_NUMBERS, DEFAULT_MEMORY_BUDGET, MAX_DURATION, MAX_NUMBERS, MEMORY_BUDGET,
    },
    connection::Connection,
    grpc::Supervised,
    protocol::{NotACall, Protocol, type_starts_with},
    reader::discard,
    stall_guard::Copies,
    supervisor::{Observer, Supervisor},
    transport::ping_timeout,
};
