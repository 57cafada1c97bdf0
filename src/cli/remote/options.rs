//! The options that name a server, and how to be let in.

use std::{fmt, path::PathBuf, str::FromStr, time::Duration};

use anyhow::Context;
use http::Uri;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::Endpoint;
use tonic::{Request, Status};

use crate::cli::report::Usage;
use crate::server::{pem, socket_path, tokens};

/// For connecting, for a health check and for the answer to a ping.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(in crate::cli) struct Server {
    /// Call this server instead of solving here: HOST:PORT, an http:// or https:// URL, or unix:PATH
    #[arg(long = "server", value_name = "URL")]
    pub(super) url: Option<Target>,
    /// Trust this PEM authority instead of the system's
    #[arg(long, value_name = "FILE", requires = "url")]
    tls_ca: Option<PathBuf>,
    /// Present this PEM client certificate
    #[arg(long, value_name = "FILE", requires_all = ["url", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Send the first bearer token in this file
    #[arg(long, value_name = "FILE", requires = "url")]
    token_file: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) enum Target {
    Url(Uri),
    Unix(PathBuf),
}

const FORMS: &str = "--server takes HOST:PORT or an http(s) URL, as in localhost:50051, or a socket, as in unix:/run/game-analyzer.sock";

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.starts_with("unix:") {
            true => socket_path(text).map(Self::Unix).ok_or(FORMS),
            false => text.parse().map(Self::Url).or(Err(FORMS)),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Unix(path) => write!(f, "unix:{}", path.display()),
        }
    }
}

impl Server {
    pub(super) fn endpoint(&self, target: &Target) -> anyhow::Result<Endpoint> {
        let url = match target {
            Target::Url(url) => url,
            // The name that its certificate must have.
            Target::Unix(_) => &Uri::from_static("localhost"),
        };
        let has_tls_options = self.tls_ca.is_some() || self.tls_cert.is_some();
        let scheme = url
            .scheme_str()
            .unwrap_or(if has_tls_options { "https" } else { "http" });
        let authority = match (scheme, url.authority()) {
            ("http", _) if has_tls_options => Err(Usage("TLS options need an https:// URL".into())),
            ("http" | "https", Some(authority)) => Ok(authority),
            _ => Err(Usage(format!("{FORMS}; not {url}"))),
        }?;
        let endpoint = Endpoint::from_shared(format!("{scheme}://{authority}"))?
            .connect_timeout(TIMEOUT)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        if scheme == "http" {
            return Ok(endpoint);
        }
        let identity = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let tls = pem::client_tls(self.tls_ca.as_deref(), identity)?;
        endpoint
            .tls_config(tls.timeout(TIMEOUT))
            .context("the TLS options are not usable")
    }

    pub(super) fn bearer(&self) -> anyhow::Result<Bearer> {
        let Some(path) = &self.token_file else {
            return Ok(Bearer(None));
        };
        let mut value: AsciiMetadataValue = format!("Bearer {}", tokens::read(path)?[0]).parse()?;
        value.set_sensitive(true);
        Ok(Bearer(Some(value)))
    }
}

#[derive(Clone)]
pub(in crate::cli) struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request
                .metadata_mut()
                .insert("authorization", value.clone());
        }
        Ok(request)
    }
}
