//! What every call of every service passes: metrics, the token check, its
//! deadline, and the end of the grace period.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::FutureExt;
use http::{Request, Response};
use http_body::Body as _;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::{Status, body::Body, service::Routes};
use tower::{Service, ServiceExt};

use super::cutoff::Cutoff;
use super::method::{METHODS, Method};
use super::metrics::{Call, Metrics};
use super::{relay, tokens::Tokens};
use crate::api::Error;

pub(super) struct Gate {
    pub(super) routes: Routes,
    pub(super) tokens: Option<Tokens>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) stall_timeout: Duration,
    /// The solver's calls, which a drain waits for.
    pub(super) running: TaskTracker,
    /// Cuts the other calls, such as a health Watch, which never ends by itself.
    pub(super) closing: CancellationToken,
    /// Cuts the solver's calls.
    pub(super) cutting: CancellationToken,
}

impl Gate {
    pub(super) fn into_service(
        self,
    ) -> impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send> + Clone
    {
        let gate = Arc::new(self);
        tower::service_fn(move |request: Request<Body>| {
            let index = Method::index(request.uri().path());
            let shutdown = METHODS[index].rpc.map_or(&gate.closing, |_| &gate.cutting);
            let cutoff = Cutoff::new(request.headers(), shutdown.clone());
            Arc::clone(&gate).call(index, request, cutoff).map(Ok)
        })
    }

    async fn call(
        self: Arc<Self>,
        index: usize,
        request: Request<Body>,
        cutoff: Cutoff,
    ) -> Response<Body> {
        let method = &METHODS[index];
        let running = method.rpc.map(|_| self.running.token());
        let call = Call::start(Arc::clone(&self.metrics), index, running);
        let routed = tokio::select! {
            biased;
            routed = self.route(method, request) => routed,
            error = cutoff.reached() => Err(error),
        };
        let response = routed.unwrap_or_else(|error| Status::from(error).into_http());
        if response.body().is_end_stream() {
            call.finish(response.headers());
            return response;
        }
        response.map(|body| relay::relay(body, call, cutoff, self.stall_timeout))
    }

    async fn route(
        &self,
        method: &Method,
        request: Request<Body>,
    ) -> Result<Response<Body>, Error> {
        if let Some(tokens) = &self.tokens
            && method.needs_token()
        {
            tokens.check(request.headers())?;
        }
        let response = self.routes.clone().oneshot(request);
        let Ok(response) = match method.rpc {
            Some(_) => response.await,
            // The standard services have nothing to wait for but their tiny request.
            None => (tokio::time::timeout(self.stall_timeout, response).await)
                .map_err(|_| Error::Stalled(self.stall_timeout))?,
        };
        Ok(response)
    }
}
