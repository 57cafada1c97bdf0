//! The forms that a server's address takes.

use std::{net::IpAddr, path::PathBuf};

use http::Uri;

pub(super) enum Address {
    Url(Uri),
    Unix(PathBuf),
}

impl Address {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if text.starts_with("unix:") {
            return socket_path(text).map(Self::Unix);
        }
        // The parser drops a fragment.
        let url = text.parse().ok().filter(|_| !text.contains('#'));
        url.filter(is_exact).map(Self::Url)
    }

    /// Whether a token may go there without TLS: it stays on this machine, or the caller has asked for that.
    pub(super) fn allows_plain_token(&self) -> bool {
        let Self::Url(url) = self else { return true };
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        self.scheme() == Some("http")
            || host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// `None` if it is left to the TLS options.
    pub(super) fn scheme(&self) -> Option<&str> {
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
}

/// Whether it has a host with a scheme or a port, and nothing that would be ignored.
fn is_exact(url: &Uri) -> bool {
    let (host, authority) = (url.host().unwrap_or_default(), url.authority());
    let is_whole = authority.is_some_and(|authority| match url.port_u16() {
        Some(port) => port > 0 && *authority == format!("{host}:{port}"),
        None => url.scheme().is_some() && authority == host,
    });
    let has_path = url.path_and_query().is_some_and(|path| path != "/");
    let is_http = matches!(url.scheme_str(), None | Some("http" | "https"));
    is_http && is_whole && !host.is_empty() && !has_path
}

/// The path in either of gRPC's forms: `unix:PATH`, or `unix://` and an absolute one.
pub(crate) fn socket_path(text: &str) -> Option<PathBuf> {
    let path = match text.strip_prefix("unix://") {
        Some(path) => Some(path).filter(|path| path.starts_with('/')),
        None => text.strip_prefix("unix:").filter(|path| !path.is_empty()),
    };
    path.map(PathBuf::from)
}
