//! Calls a server, and retries what is worth retrying.

mod resume;

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, anyhow};
use http::Uri;
use tokio::runtime::{self, Runtime};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::{Interceptor, interceptor::InterceptedService};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_types::StatusExt;

use super::backend::refusal;
use super::{Usage, pem, tell};
use crate::api::proto::{
    game_analyzer_client::GameAnalyzerClient, game_analyzer_server::SERVICE_NAME,
};
use crate::server::tokens;

/// For connecting, for a health check and for the answer to a ping.
const TIMEOUT: Duration = Duration::from_secs(10);
/// The pauses between attempts, in milliseconds: 15 seconds in all.
const BACKOFF: [u64; 8] = [50, 200, 750, 1_000, 2_000, 3_000, 4_000, 4_000];

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct Server {
    /// Call this server instead of solving here: HOST:PORT, or an http:// or https:// URL
    #[arg(long = "server", value_name = "URL")]
    url: Option<Uri>,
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

impl Server {
    fn endpoint(&self, url: &Uri) -> anyhow::Result<Endpoint> {
        let has_tls_options = self.tls_ca.is_some() || self.tls_cert.is_some();
        let scheme = url
            .scheme_str()
            .unwrap_or(if has_tls_options { "https" } else { "http" });
        let authority = match (scheme, url.authority()) {
            ("http", _) if has_tls_options => Err(Usage("TLS options need an https:// URL".into())),
            ("http" | "https", Some(authority)) => Ok(authority),
            _ => Err(Usage(format!(
                "--server takes HOST:PORT or an http(s) URL, not {url}"
            ))),
        }?;
        let endpoint = Endpoint::from_shared(format!("{scheme}://{authority}"))?
            .connect_timeout(TIMEOUT)
            .http2_keep_alive_interval(TIMEOUT)
            .keep_alive_timeout(TIMEOUT);
        if scheme == "http" {
            return Ok(endpoint);
        }
        let mut tls = match &self.tls_ca {
            Some(path) => {
                ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem::read(path)?))
            }
            None => ClientTlsConfig::new().with_native_roots(),
        };
        if let Some(identity) = pem::identity(self.tls_cert.as_deref(), self.tls_key.as_deref())? {
            tls = tls.identity(identity);
        }
        endpoint
            .tls_config(tls.timeout(TIMEOUT))
            .context("the TLS options are not usable")
    }

    fn bearer(&self) -> anyhow::Result<Bearer> {
        let Some(path) = &self.token_file else {
            return Ok(Bearer(None));
        };
        let mut value: AsciiMetadataValue = format!("Bearer {}", tokens::read(path)?[0]).parse()?;
        value.set_sensitive(true);
        Ok(Bearer(Some(value)))
    }
}

#[derive(Clone)]
pub(super) struct Bearer(Option<AsciiMetadataValue>);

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

type Client = GameAnalyzerClient<InterceptedService<Channel, Bearer>>;

pub(super) struct Remote {
    channel: Channel,
    bearer: Bearer,
    runtime: Runtime,
}

impl Remote {
    /// `None` if no server is named. One that cannot be reached now is an error at once.
    pub(super) fn connect(server: &Server) -> anyhow::Result<Option<Self>> {
        let Some(url) = &server.url else {
            return Ok(None);
        };
        let (endpoint, bearer) = (server.endpoint(url)?, server.bearer()?);
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let channel = runtime
            .block_on(endpoint.connect())
            .map_err(|error| anyhow!("cannot connect to {url}: {}", anyhow!(error).root_cause()))?;
        Ok(Some(Self {
            channel,
            bearer,
            runtime,
        }))
    }

    fn client(&self) -> Client {
        GameAnalyzerClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub(super) fn unary<R>(
        &self,
        call: impl AsyncFn(Client) -> Result<Response<R>, Status>,
    ) -> anyhow::Result<R> {
        self.retry(false, async || Ok(call(self.client()).await?.into_inner()))
    }

    pub(super) fn health(&self) -> anyhow::Result<ServingStatus> {
        let service = SERVICE_NAME.to_owned();
        let mut request = Request::new(HealthCheckRequest { service });
        request.set_timeout(TIMEOUT);
        let mut client = HealthClient::new(self.channel.clone());
        let response = self.runtime.block_on(client.check(request));
        Ok(response.map_err(refusal)?.get_ref().status())
    }

    /// Repeats an attempt while the server says that it is unavailable. A broken
    /// connection counts as that only once the server has `answered`: before,
    /// it more likely means a wrong port or certificate.
    fn retry<T>(
        &self,
        answered: bool,
        mut attempt: impl AsyncFnMut() -> Result<T, Status>,
    ) -> anyhow::Result<T> {
        let mut pauses = BACKOFF.into_iter().map(Duration::from_millis);
        loop {
            let status = match self.runtime.block_on(attempt()) {
                Ok(value) => return Ok(value),
                Err(status) => status,
            };
            let details = status.get_error_details();
            let transient = match (status.code(), details.error_info()) {
                (Code::Unavailable, Some(_)) => true,
                (Code::Unavailable | Code::Cancelled | Code::Internal | Code::Unknown, None) => {
                    answered
                }
                _ => false,
            };
            let Some(pause) = pauses.next().filter(|_| transient) else {
                return Err(refusal(status));
            };
            let asked = details.retry_info().and_then(|info| info.retry_delay);
            tell("note", &format!("{}; trying again", refusal(status)));
            std::thread::sleep(pause.max(asked.unwrap_or_default().min(TIMEOUT)));
        }
    }
}
