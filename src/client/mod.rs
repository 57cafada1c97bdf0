//! A client that resumes broken streams, waits out restarts and splits what is too large for one call.
//!
//! ```no_run
//! use futures_util::TryStreamExt;
//! use game_analyzer::client::Client;
//!
//! # async fn run() -> Result<(), game_analyzer::client::Error> {
//! let client = Client::connect("localhost:50051").await?;
//! let mut trace = client.trace(vec![1, 5, 233, 7]).await?;
//! assert_eq!(trace.prediction().margin, 222);
//! while let Some(step) = trace.try_next().await? {
//!     println!("{}. {}", step.ply, step.value);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! A method for one game takes its request message, or what converts to that: the numbers,
//! or a pair of the numbers and the played moves. Dropping a future or a stream cancels its call.

mod address;
mod builder;
mod error;
mod many_games;
mod replay;
mod requests;
mod retry;
mod solve;
mod transport;
mod unary;

use std::{fmt, time::Duration};

pub use tonic::Code;

use self::{address::Address, retry::Policy, transport::Transport};
#[cfg(feature = "cli")]
pub(crate) use self::{address::socket_path, solve::upload};
pub use self::{
    builder::Builder,
    error::Error,
    many_games::ExportPart,
    replay::Replay,
    retry::Retry,
    solve::{Solved, SolvedMove},
};

/// Calls one server. Clones are cheap, and share the connection, which closes with the last of them.
#[derive(Clone)]
pub struct Client {
    pub(crate) transport: Transport,
    policy: Policy,
    timeout: Option<Duration>,
}

impl Client {
    /// Connects with the default settings. [`Builder::connect`] has the forms of `address`.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::builder().connect(address).await
    }

    /// For TLS, a token, retries, or a channel of your own.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A clone that gives each call this long, for all its attempts and for reading its stream.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            ..self.clone()
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
