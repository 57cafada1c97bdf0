//! A connection to a server, which retries what is worth retrying.

use std::time::Duration;

use anyhow::anyhow;
use futures_util::TryFutureExt;
use hyper_util::rt::TokioIo;
use tokio::runtime::{self, Runtime};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status, body::Body};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use tonic_types::StatusExt;
use tower::{service_fn, util::MapResponse};

use super::advice;
use super::options::{Bearer, Server, TIMEOUT, Target};
use crate::api::proto::{
    game_analyzer_client::GameAnalyzerClient, game_analyzer_server::SERVICE_NAME,
};
use crate::cli::report::{Fatal, refusal, root_cause, tell};

/// The pauses between attempts, in milliseconds: 15 seconds in all.
const BACKOFF: [u64; 8] = [50, 200, 750, 1_000, 2_000, 3_000, 4_000, 4_000];

type Transport = MapResponse<Channel, fn(http::Response<Body>) -> http::Response<Body>>;
pub(super) type Client = GameAnalyzerClient<InterceptedService<Transport, Bearer>>;

/// Before a server has answered, a broken connection more likely means a wrong port or certificate than a restart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contact {
    None,
    Answered,
}

pub(in crate::cli) struct Remote {
    channel: Transport,
    uses_tls: bool,
    bearer: Bearer,
    runtime: Runtime,
}

impl Remote {
    /// `None` if no server is named. One that cannot be reached now is an error at once.
    pub(in crate::cli) fn connect(server: &Server) -> anyhow::Result<Option<Self>> {
        let Some(url) = &server.url else {
            return Ok(None);
        };
        let (endpoint, bearer) = (server.endpoint(url)?, server.bearer()?);
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let uses_tls = endpoint.uri().scheme_str() == Some("https");
        let channel = runtime.block_on(open(&endpoint, url)).map_err(|error| {
            let cause = root_cause(&error).unwrap_or_else(|| error.to_string());
            anyhow!(
                "cannot connect to {url}: {}",
                advice::for_broken(&cause, uses_tls).unwrap_or(&cause)
            )
        })?;
        Ok(Some(Self {
            channel: MapResponse::new(channel, advice::as_status),
            uses_tls,
            bearer,
            runtime,
        }))
    }

    pub(super) fn client(&self) -> Client {
        GameAnalyzerClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub(in crate::cli) fn unary<R>(
        &self,
        call: impl AsyncFn(Client) -> Result<Response<R>, Status>,
    ) -> anyhow::Result<R> {
        self.retry(Contact::None, async || {
            Ok(call(self.client()).await?.into_inner())
        })
    }

    pub(in crate::cli) fn health(&self) -> anyhow::Result<ServingStatus> {
        let service = SERVICE_NAME.to_owned();
        let mut request = Request::new(HealthCheckRequest { service });
        request.set_timeout(TIMEOUT);
        let mut client = HealthClient::new(self.channel.clone());
        Ok(self
            .once(Contact::None, client.check(request))?
            .get_ref()
            .status())
    }

    pub(super) fn once<T>(
        &self,
        contact: Contact,
        attempt: impl Future<Output = Result<T, Status>>,
    ) -> anyhow::Result<T> {
        self.runtime
            .block_on(attempt)
            .map_err(|status| self.explain(status, contact))
    }

    fn explain(&self, status: Status, contact: Contact) -> anyhow::Error {
        let cause = root_cause(&status).filter(|_| contact == Contact::None);
        match cause.and_then(|cause| advice::for_broken(&cause, self.uses_tls)) {
            Some(advice) => Fatal::Failure(advice.to_owned()).into(),
            None => refusal(status),
        }
    }

    /// Repeats an attempt while the server says that it is unavailable, or has answered and is gone.
    pub(super) fn retry<T>(
        &self,
        contact: Contact,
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
                    contact == Contact::Answered
                }
                _ => false,
            };
            let Some(pause) = pauses.next().filter(|_| transient) else {
                return Err(self.explain(status, contact));
            };
            let asked = details.retry_info().and_then(|info| info.retry_delay);
            tell("note", &format!("{}; trying again", refusal(status)));
            std::thread::sleep(pause.max(asked.unwrap_or_default().min(TIMEOUT)));
        }
    }
}

async fn open(endpoint: &Endpoint, target: &Target) -> Result<Channel, tonic::transport::Error> {
    let Target::Unix(path) = target.clone() else {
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
    endpoint.connect_with_connector(service_fn(connect)).await
}
