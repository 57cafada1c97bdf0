//! The forms that a server's address takes.

use std::{fmt, net::IpAddr, path::PathBuf};

use http::Uri;

#[derive(Clone)]
pub(super) enum Address {
    Url(Uri),
    Unix(PathBuf),
}

impl Address {
    /// One, or several with commas between them.
    pub(super) fn parse_all(text: &str) -> Option<Vec<Self>> {
        match text.starts_with("unix:") {
            // A socket's path may hold a comma.
            true => Some(vec![Self::parse(text)?]),
            false => text.split(',').map(str::trim).map(Self::parse).collect(),
        }
    }

    fn parse(text: &str) -> Option<Self> {
        if text.starts_with("unix:") {
            return socket_path(text).map(Self::Unix);
        }
        let text = text.strip_prefix("dns:///").unwrap_or(text);
        // The parser drops a fragment.
        let url = text.parse().ok().filter(|_| !text.contains('#'));
        url.filter(is_exact).map(Self::Url)
    }

    /// Whether a token may go there without TLS: it stays on this machine, or the caller has asked for that.
    pub(super) fn allows_plain_token(&self) -> bool {
        self.scheme() == Some("http")
            || self.host().eq_ignore_ascii_case("localhost")
            || self.host().parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The host, if it may have several addresses.
    pub(super) fn name(&self) -> Option<&str> {
        let is_name = |it: &&str| it.parse::<IpAddr>().is_err();
        Some(self.host()).filter(|it| is_name(it) && !it.eq_ignore_ascii_case("localhost"))
    }

    fn host(&self) -> &str {
        match self {
            Self::Url(url) => url.host().unwrap_or_default().trim_matches(['[', ']']),
            Self::Unix(_) => "localhost",
        }
    }

    /// Goes before each method's path.
    pub(super) fn prefix(&self) -> &str {
        match self {
            Self::Url(url) => url.path().trim_end_matches('/'),
            Self::Unix(_) => "",
        }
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

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Url(_) => f.write_str(self.authority()),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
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
    let is_in_a_path = |byte: u8| byte.is_ascii_alphanumeric() || b"/_.~%-".contains(&byte);
    let has_plain_path = url.query().is_none() && url.path().bytes().all(is_in_a_path);
    let is_http = matches!(url.scheme_str(), None | Some("http" | "https"));
    is_http && is_whole && !host.is_empty() && has_plain_path
}

/// The path in either of gRPC's forms: `unix:PATH`, or `unix://` and an absolute one.
pub(crate) fn socket_path(text: &str) -> Option<PathBuf> {
    let path = match text.strip_prefix("unix://") {
        Some(path) => Some(path).filter(|path| path.starts_with('/')),
        None => text.strip_prefix("unix:").filter(|path| !path.is_empty()),
    };
    path.map(PathBuf::from)
}
