//! The counts and the log line that end each call.

use std::sync::{Arc, Once};
use std::time::Instant;

use tonic::{Code, Status};

use super::metrics::{MethodMetrics, Metrics};
use crate::{api::Error, service::Observer};

/// A call in progress. One that is dropped before it has ended counts as cancelled.
pub(super) struct Record {
    metrics: Arc<Metrics>,
    method: Arc<MethodMetrics>,
    start: Instant,
    end: Once,
}

impl Record {
    pub(super) fn start(metrics: Arc<Metrics>, path: &str) -> Self {
        let method = Arc::clone(metrics.method(path));
        method.started.inc();
        Self {
            metrics,
            method,
            start: Instant::now(),
            end: Once::new(),
        }
    }

    fn write(&self, status: &Status) {
        let [shape, service, method] = self.method.labels;
        let seconds = self.start.elapsed().as_secs_f64();
        self.method.seconds.observe(seconds);
        // The labels are spelled as by go-grpc-prometheus, which dashboards expect.
        let code = match status.code() {
            Code::Ok => {
                self.method.succeeded.inc();
                return tracing::debug!(method, code = "OK", seconds, "call ended");
            }
            Code::Cancelled => "Canceled".to_owned(),
            code => format!("{code:?}"),
        };
        let labels = [shape, service, method, &code];
        self.metrics.handled.with_label_values(&labels).inc();
        let cause = status.message();
        match status.code() {
            Code::Unavailable | Code::Internal => {
                tracing::warn!(method, code, seconds, cause, "call failed")
            }
            _ => tracing::info!(method, code, seconds, cause, "call failed"),
        }
    }
}

impl Observer for Record {
    fn sent_moves(&self, count: usize) {
        self.metrics.moves_streamed.inc_by(count as u64);
    }

    fn ended(&self, status: &Status) {
        self.end.call_once(|| self.write(status));
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        self.end.call_once(|| self.write(&Error::Cancelled.into()));
    }
}
