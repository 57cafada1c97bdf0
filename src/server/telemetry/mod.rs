//! The layer that counts, logs and traces every call, and the page that Prometheus scrapes.

mod endpoint;
mod labels;
mod load;
mod metrics;
mod record;
mod span;

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::{Status, body::Body};
use tower::Service;

use self::record::Record;
pub(super) use self::{endpoint::serve as serve_metrics, metrics::Metrics};
use crate::service::Observer;

#[derive(Clone)]
pub(super) struct Telemetry<S> {
    inner: S,
    metrics: Arc<Metrics>,
}

impl<S> Telemetry<S> {
    pub(super) fn new(inner: S, metrics: Arc<Metrics>) -> Self {
        Self { inner, metrics }
    }
}

impl<S> Service<Request<Body>> for Telemetry<S>
where
    S: Service<Request<Body>, Response = Response<Body>>,
    S::Future: Send + 'static,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let record = Record::start(Arc::clone(&self.metrics), &request);
        let observer: Arc<dyn Observer> = Arc::new(record);
        request.extensions_mut().insert(Arc::clone(&observer));
        let response = self.inner.call(request);
        Box::pin(async move {
            let response = response.await?;
            // A refusal has its status among its extensions. That of a reply is told to the observer.
            if let Some(status) = response.extensions().get::<Status>() {
                observer.ended(status);
            }
            Ok(response)
        })
    }
}
