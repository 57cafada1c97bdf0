//! The forms that a server's address takes.

use std::{fmt, path::PathBuf};

use http::Uri;

#[derive(Clone)]
pub(crate) enum Address {
    Url(Uri),
    Unix(PathBuf),
}

impl Address {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        if text.starts_with("unix:") {
            return socket_path(text).map(Self::Unix);
        }
        text.parse().ok().map(Self::Url)
    }

    /// Whether it has a scheme or a port, and nothing that would be ignored.
    pub(super) fn is_exact(&self) -> bool {
        let Self::Url(url) = self else { return true };
        let host = url.host().unwrap_or_default();
        let is_whole = match url.port_u16() {
            Some(port) => port > 0 && self.authority() == format!("{host}:{port}"),
            None => url.scheme().is_some() && self.authority() == host,
        };
        let has_path = url.path_and_query().is_some_and(|path| path != "/");
        self.is_http() && is_whole && !host.is_empty() && !has_path
    }

    /// `None` if it is left to the TLS options.
    pub(crate) fn scheme(&self) -> Option<&str> {
        match self {
            Self::Url(url) => url.scheme_str(),
            Self::Unix(_) => None,
        }
    }

    /// For a socket, the name that its certificate must have.
    pub(super) fn authority(&self) -> &str {
        match self {
            Self::Url(url) => url.authority().map_or("", |it| it.as_str()),
            Self::Unix(_) => "localhost",
        }
    }

    /// Whether it names a host, and no other protocol.
    pub(crate) fn is_http(&self) -> bool {
        matches!(self.scheme(), None | Some("http" | "https")) && !self.authority().is_empty()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}

/// The path in either of gRPC's forms: `unix:PATH`, or `unix://` and an absolute one.
pub(crate) fn socket_path(text: &str) -> Option<PathBuf> {
    let path = match text.strip_prefix("unix://") {
        Some(path) => Some(path).filter(|path| path.starts_with('/')),
        None => text.strip_prefix("unix:").filter(|path| !path.is_empty()),
    };
    path.map(PathBuf::from)
}
