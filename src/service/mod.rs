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
//! The memory budget, deadlines, error reasons and the stall timeout are part
//! of the service. TLS, tokens, health, reflection and metrics are your server's.

mod analyzer;
mod builder;
mod grpc;
mod stall_guard;
mod supervisor;
mod transport;

pub use analyzer::Analyzer;
pub use builder::{Builder, InvalidLimit};
pub(crate) use {
    builder::{MAX_NUMBERS, MAX_STALL_TIMEOUT, MEMORY_BUDGET},
    grpc::Supervised,
    supervisor::{Observer, Supervisor},
    transport::ping_timeout,
};
