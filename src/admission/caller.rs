//! Callers, among whom memory and compute are shared.

use std::{fmt, net::SocketAddr};

/// Who calls, as far as the server can tell.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Caller {
    /// The holder of the accepted token that has this hash.
    #[cfg(feature = "cli")]
    Token(u64),
    /// The holder of the client certificate that has this hash.
    #[cfg(feature = "cli")]
    Certificate(u64),
    Connection(Peer),
    Unknown,
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            #[cfg(feature = "cli")]
            Self::Token(hash) => write!(f, "token {hash:x}"),
            #[cfg(feature = "cli")]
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
    #[cfg(feature = "cli")]
    Unix(usize),
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tcp(address) => address.fmt(f),
            #[cfg(feature = "cli")]
            Self::Unix(number) => write!(f, "unix#{number}"),
        }
    }
}
