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
mod connection;
mod error;
mod headers;
mod many_games;
mod replay;
mod replicas;
mod requests;
mod retry;
mod solve;
mod transport;
mod unary;

use std::{fmt, sync::Arc, time::Duration};

pub use tonic::Code;

use self::{address::Address, headers::Headers, retry::Policy, transport::Shared};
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

/// Calls a server, or its replicas in turn. Clones are cheap, and share the connections, which close with the last of them.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
    policy: Policy,
    timeout: Option<Duration>,
    headers: Headers,
}

impl Client {
    /// Connects with the default settings. [`Builder::connect`] has the forms of `address`.
    pub async fn connect(address: &str) -> Result<Self, Error> {
        Self::builder().connect(address).await
    }

    /// For TLS, a token, headers, retries, or a channel of your own.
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

    /// A clone that also sends these names and values, in place of any of the same name.
    #[must_use]
    pub fn with_headers(
        &self,
        headers: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let mut client = self.clone();
        client.headers.extend(headers::owned(headers));
        client
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client").finish_non_exhaustive()
    }
}
