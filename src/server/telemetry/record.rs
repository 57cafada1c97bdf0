//! The counts, the log line and the span of each call.

use std::{sync::Arc, time::Instant};

use http::{HeaderName, Request};
use opentelemetry::trace::TraceId;
use tonic::{Code, Status, body::Body};
use tracing::Span;

use super::metrics::{MethodMetrics, Metrics};
use super::span;
use crate::admission::Peer;
use crate::service::{ContentType, Observer};

static REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 128;

/// A call in progress.
pub(in crate::server) struct Record {
    metrics: Arc<Metrics>,
    method: Arc<MethodMetrics>,
    start: Instant,
    pub(in crate::server) span: Span,
    peer: Peer,
    trace_id: Option<TraceId>,
    request_id: Option<String>,
}

impl Record {
    pub(in crate::server) fn start(
        metrics: &Arc<Metrics>,
        request: &Request<Body>,
        content_type: Option<ContentType>,
        peer: Peer,
    ) -> Self {
        let method = Arc::clone(metrics.method(request.uri().path()));
        method.started.inc();
        let (span, trace_id) = span::start(request, content_type, method.labels, peer);
        let request_id = request.headers().get(&REQUEST_ID).map(|id| {
            let bounded = &id.as_bytes()[..id.len().min(MAX_REQUEST_ID_BYTES)];
            bounded.escape_ascii().to_string()
        });
        Self {
            metrics: Arc::clone(metrics),
            method,
            start: Instant::now(),
            span,
            peer,
            trace_id,
            request_id,
        }
    }
}

impl Observer for Record {
    fn sent_moves(&self, count: usize) {
        self.metrics.moves_streamed.inc_by(count as u64);
    }

    fn ended(&self, status: &Status) {
        let [shape, service, method] = self.method.labels;
        let seconds = self.start.elapsed().as_secs_f64();
        self.method.seconds.observe(seconds);
        span::end(&self.span, status);
        // A line's level must be a constant.
        macro_rules! log {
            ($level:ident, $code:expr, $cause:expr, $message:literal) => {
                tracing::$level!(
                    method,
                    code = $code,
                    seconds,
                    cause = $cause,
                    peer = %self.peer,
                    trace_id = self.trace_id.map(display),
                    request_id = self.request_id,
                    $message
                )
            };
        }
        // The labels are spelled as by go-grpc-prometheus, which dashboards expect.
        let code = match status.code() {
            Code::Ok => {
                self.method.succeeded.inc();
                return log!(debug, "OK", None::<&str>, "call ended");
            }
            Code::Cancelled => "Canceled".to_owned(),
            code => format!("{code:?}"),
        };
        let labels = [shape, service, method, &code];
        self.metrics.handled.with_label_values(&labels).inc();
        match status.code() {
            Code::Unavailable | Code::Internal => log!(warn, code, status.message(), "call failed"),
            _ => log!(info, code, status.message(), "call failed"),
        }
    }
}
