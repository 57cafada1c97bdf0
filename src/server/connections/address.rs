//! The forms that `--listen` takes.

use std::{net::SocketAddr, path::PathBuf, str::FromStr};

use crate::client::socket_path;

#[derive(Clone, Debug)]
pub(crate) enum Address {
    Ip(SocketAddr),
    /// This port on loopback, in IPv4 and IPv6, whichever the machine has.
    Localhost(u16),
    /// Likewise, on every interface.
    Everywhere(u16),
    Unix(PathBuf),
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let address = match text.split_once(':') {
            Some(("unix", _)) => socket_path(text).map(Self::Unix),
            Some(("localhost", port)) => port.parse().ok().map(Self::Localhost),
            Some(("", port)) => port.parse().ok().map(Self::Everywhere),
            _ => text.parse().ok().map(Self::Ip),
        };
        address.ok_or(
            "it must be as in localhost:50051, :50051 for every interface, 10.0.0.5:50051, [::1]:50051 or unix:/run/game-analyzer.sock",
        )
    }
}
