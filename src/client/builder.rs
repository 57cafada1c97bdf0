//! A client's settings, and connecting with them.

use std::{sync::Arc, time::Duration};

use futures_util::TryFutureExt;
use http::HeaderValue;
use hyper_util::rt::TokioIo;
use tonic::Code;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use super::{Address, Client, Error, Policy, Retry, Transport};

/// For connecting, for the silence before a ping and for its answer.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Room for hundreds of streams' windows. With hyper's default, three unread streams hold up all other calls.
const CONNECTION_WINDOW: u32 = 1 << 30;

/// The settings for a [`Client`].
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    authority: Option<Certificate>,
    identity: Option<Identity>,
    token: Option<String>,
    policy: Policy,
}

impl Builder {
    /// Trusts this certificate authority instead of the system's. Turns TLS on.
    pub fn tls_ca(mut self, pem: impl AsRef<[u8]>) -> Self {
        self.authority = Some(Certificate::from_pem(pem));
        self
    }

    /// Presents this client certificate. Turns TLS on.
    pub fn tls_identity(mut self, cert_pem: impl AsRef<[u8]>, key_pem: impl AsRef<[u8]>) -> Self {
        self.identity = Some(Identity::from_pem(cert_pem, key_pem));
        self
    }

    /// Sends this bearer token. Beyond this machine it needs TLS, or an address that says `http://`.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.token = Some(token.into());
        self
    }

    /// How long a call is retried without progress: 60 seconds by default, and zero for no retry.
    pub fn retry_for(mut self, time: Duration) -> Self {
        self.policy.retry_for = time;
        self
    }

    /// Calls `hook` before each pause.
    pub fn on_retry(mut self, hook: impl Fn(&Retry) + Send + Sync + 'static) -> Self {
        self.policy.on_retry = Arc::new(hook);
        self
    }

    /// Connects to `HOST:PORT`, `http://…`, `https://…` or `unix:PATH`. A server that is not there is an error.
    pub async fn connect(self, address: &str) -> Result<Client, Error> {
        let parsed = Address::parse(address).ok_or_else(bad_address)?;
        let (endpoint, bearer) = (self.endpoint(&parsed)?, self.bearer()?);
        let channel = open(&endpoint, parsed).await.map_err(|cause| {
            Error::caused(
                Code::Unavailable,
                &format!("cannot connect to {address}"),
                cause,
            )
        })?;
        Ok(self.finish(channel, bearer))
    }

    /// Calls over a channel that has its own TLS and keepalive.
    pub fn wrap(self, channel: Channel) -> Result<Client, Error> {
        if self.has_tls_options() {
            return Err(Error::invalid("a channel takes no TLS options"));
        }
        let bearer = self.bearer()?;
        Ok(self.finish(channel, bearer))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn uses_tls(&self, address: &str) -> bool {
        Address::parse(address).is_some_and(|it| self.uses_tls_for(&it))
    }

    fn uses_tls_for(&self, address: &Address) -> bool {
        self.has_tls_options() || address.scheme() == Some("https")
    }

    fn has_tls_options(&self) -> bool {
        self.authority.is_some() || self.identity.is_some()
    }

    fn finish(self, channel: Channel, bearer: Option<HeaderValue>) -> Client {
        Client {
            transport: Transport::new(channel, bearer),
            policy: self.policy,
            timeout: None,
        }
    }

    fn endpoint(&self, address: &Address) -> Result<Endpoint, Error> {
        let uses_tls = self.uses_tls_for(address);
        if uses_tls && address.scheme() == Some("http") {
            return Err(Error::invalid("TLS options need https:// or HOST:PORT"));
        }
        if self.token.is_some() && !uses_tls && !address.allows_plain_token() {
            return Err(Error::invalid(
                "the token would go in the clear; use TLS, or begin the address with http:// to allow that",
            ));
        }
        let authority = address.authority();
        let scheme = if uses_tls { "https" } else { "http" };
        let endpoint = Endpoint::from_shared(format!("{scheme}://{authority}"))
            .map_err(|_| bad_address())?
            .connect_timeout(TIMEOUT)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        if !uses_tls {
            return Ok(endpoint);
        }
        let mut tls = ClientTlsConfig::new().timeout(TIMEOUT);
        tls = match self.authority.clone() {
            // tonic would trust nobody, and blame the server.
            Some(pem) if !String::from_utf8_lossy(pem.get_ref()).contains("-----BEGIN ") => {
                return Err(Error::invalid("tls_ca holds no PEM"));
            }
            Some(pem) => tls.ca_certificate(pem),
            None => tls.with_native_roots(),
        };
        if let Some(identity) = self.identity.clone() {
            tls = tls.identity(identity);
        }
        endpoint.tls_config(tls).map_err(|cause| {
            Error::caused(
                Code::InvalidArgument,
                "the TLS options are not usable",
                cause,
            )
        })
    }

    fn bearer(&self) -> Result<Option<HeaderValue>, Error> {
        let Some(token) = &self.token else {
            return Ok(None);
        };
        let is_visible = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        let mut value = (HeaderValue::try_from(format!("Bearer {token}")).ok())
            .filter(|_| is_visible)
            .ok_or_else(|| {
                Error::invalid("a token must be visible ASCII, with no space or line break")
            })?;
        value.set_sensitive(true);
        Ok(Some(value))
    }
}

/// It does not repeat the address, which may hold a password.
fn bad_address() -> Error {
    Error::invalid(
        "the address is none of HOST:PORT, http://HOST:PORT, https://HOST:PORT and unix:PATH, with no user or path",
    )
}

async fn open(endpoint: &Endpoint, address: Address) -> Result<Channel, tonic::transport::Error> {
    let Address::Unix(path) = address else {
        return endpoint.connect().await;
    };
    // tonic's own `unix:` endpoints cannot have TLS.
    let connect = move |_| {
        let stream = cfg_select! {
            unix => tokio::net::UnixStream::connect(path.clone()),
            _ => futures_util::future::err::<tokio::net::TcpStream, std::io::Error>(std::io::ErrorKind::Unsupported.into()),
        };
        stream.map_ok(TokioIo::new)
    };
    endpoint
        .connect_with_connector(tower::service_fn(connect))
        .await
}
