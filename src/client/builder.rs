//! A client's settings, and connecting with them.

use std::{collections::HashMap, error, sync::Arc, time::Duration};

use futures_util::{FutureExt, TryFutureExt};
use tonic::Code;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use super::connection::{Dialer, TIMEOUT};
use super::headers::{Credentials, Token, owned};
use super::transport::{Route, Shared};
use super::{Address, Client, Error, Policy, Retry, error::caused, replicas::Replicas};

/// Room for hundreds of streams' windows. With hyper's default, three unread streams hold up all other calls.
const CONNECTION_WINDOW: u32 = 1 << 30;

/// The settings for a [`Client`].
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    authority: Option<Certificate>,
    identity: Option<Identity>,
    server_name: Option<String>,
    credentials: Credentials,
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

    /// The name that the server's certificate must have, if that is not the address's. Turns TLS on.
    pub fn tls_server_name(mut self, name: impl Into<String>) -> Self {
        self.server_name = Some(name.into());
        self
    }

    /// Sends this bearer token. Beyond this machine it needs TLS, or an address that says `http://`.
    pub fn token(mut self, token: impl Into<String>) -> Self {
        self.credentials.token = Some(Token::Fixed(token.into()));
        self
    }

    /// Asks for the token before each attempt, and once more if the server refuses it.
    ///
    /// If `ask` fails, the call is `Unauthenticated`, and has that failure as its `source`.
    pub fn token_with<F, E>(mut self, ask: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, E>> + Send + 'static,
        E: Into<Box<dyn error::Error + Send + Sync>> + 'static,
    {
        let ask = move || ask().map_err(E::into).boxed();
        self.credentials.token = Some(Token::Asked(Arc::new(ask)));
        self
    }

    /// Sends these names and values with every call.
    pub fn headers(
        mut self,
        headers: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.credentials.headers.extend(owned(headers));
        self
    }

    /// Asks for more headers before each attempt, in the task that makes the call or reads the stream.
    pub fn headers_with(
        mut self,
        ask: impl Fn() -> HashMap<String, String> + Send + Sync + 'static,
    ) -> Self {
        self.credentials.ask_headers = Some(Arc::new(ask));
        self
    }

    /// How long a call is retried without progress: 60 seconds by default, and zero for no retry.
    pub fn retry_for(mut self, time: Duration) -> Self {
        self.policy.retry_for = time;
        self
    }

    /// Calls `hook` before a call is tried again.
    pub fn on_retry(mut self, hook: impl Fn(&Retry) + Send + Sync + 'static) -> Self {
        self.policy.on_retry = Arc::new(hook);
        self
    }

    /// Connects to `HOST:PORT`, `http://…`, `https://…` or `unix:PATH`, or to several replicas with commas between them.
    ///
    /// It is an error if no server is there.
    pub async fn connect(mut self, address: &str) -> Result<Client, Error> {
        let addresses = Address::parse_all(address).ok_or_else(bad_address)?;
        let is_exposed = |it| !self.uses_tls_for(it) && !it.allows_plain_token();
        self.credentials.is_exposed = addresses.iter().any(is_exposed);
        let dialers = addresses.into_iter().map(|it| self.dialer(it));
        let replicas = Replicas::new(dialers.collect::<Result<_, _>>()?);
        self.credentials.check()?;
        replicas.choose(&mut Vec::new()).await?.channel()?;
        Ok(self.finish(Route::Own(replicas)))
    }

    /// Calls over a channel that has its own TLS and keepalive.
    pub fn wrap(self, channel: Channel) -> Result<Client, Error> {
        if self.has_tls_options() {
            return Err(Error::invalid("a channel takes no TLS options"));
        }
        self.credentials.check()?;
        Ok(self.finish(Route::Given(channel)))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn uses_tls(&self, address: &str) -> bool {
        (Address::parse_all(address).iter().flatten()).any(|it| self.uses_tls_for(it))
    }

    fn uses_tls_for(&self, address: &Address) -> bool {
        self.has_tls_options() || address.scheme() == Some("https")
    }

    fn has_tls_options(&self) -> bool {
        self.authority.is_some() || self.identity.is_some() || self.server_name.is_some()
    }

    fn finish(self, route: Route) -> Client {
        Client {
            shared: Arc::new(Shared {
                route,
                credentials: self.credentials,
                has_been_answered: false.into(),
            }),
            policy: self.policy,
            timeout: None,
            headers: Vec::new(),
        }
    }

    fn dialer(&self, address: Address) -> Result<Dialer, Error> {
        let uses_tls = self.uses_tls_for(&address);
        if uses_tls && address.scheme() == Some("http") {
            return Err(Error::invalid("TLS options need https:// or HOST:PORT"));
        }
        let is_in_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if (self.server_name.iter()).any(|it| it.is_empty() || !it.bytes().all(is_in_a_name)) {
            let message = "the TLS server name must be a host's name, with no port";
            return Err(Error::invalid(message));
        }
        let authority = self.server_name.as_deref().unwrap_or(address.authority());
        let scheme = if uses_tls { "https" } else { "http" };
        let mut endpoint = Endpoint::from_shared(format!("{scheme}://{authority}"))
            .map_err(|_| bad_address())?
            .connect_timeout(TIMEOUT)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        if uses_tls {
            endpoint = endpoint.tls_config(self.tls()?).map_err(|cause| {
                let what = "the TLS options are not usable";
                caused(Code::InvalidArgument, what, cause.into())
            })?;
        }
        Ok(Dialer { address, endpoint })
    }

    fn tls(&self) -> Result<ClientTlsConfig, Error> {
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
        Ok(tls)
    }
}

/// It does not repeat the address, which may hold a password.
fn bad_address() -> Error {
    Error::invalid(
        "an address is none of HOST:PORT, http://HOST:PORT/PATH, https://HOST:PORT/PATH and unix:PATH, with no user or query",
    )
}
