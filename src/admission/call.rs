//! The context that a call carries, whatever its protocol.

use std::{fmt, net::SocketAddr, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep_until};
use tracing::Span;

use super::memory::Account;
use crate::api::Error;

pub(crate) struct Call {
    pub(crate) caller: Caller,
    pub(crate) account: Arc<Account>,
    /// The parent of its [phases](super::phases).
    pub(crate) span: Span,
}

/// Who calls, as far as the server can tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caller {
    /// The holder of the accepted token that has this hash.
    Token(u64),
    /// The holder of the client certificate that has this hash.
    Certificate(u64),
    Connection(Peer),
    Unknown,
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Token(hash) => write!(f, "token {hash:x}"),
            Self::Certificate(hash) => write!(f, "certificate {hash:x}"),
            Self::Connection(peer) => peer.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}

/// The other end of a connection.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Peer {
    Tcp(SocketAddr),
    /// It has no address, so its connection is numbered.
    Unix(usize),
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            Self::Unix(number) => write!(f, "unix#{number}"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    /// What the caller asked for.
    pub(crate) timeout: Duration,
    pub(crate) at: Instant,
}

impl Deadline {
    pub(crate) async fn passed(self) -> Error {
        sleep_until(self.at).await;
        Error::DeadlineExceeded(self.timeout)
    }
}
