//! Prometheus metrics, and the log line that ends each call.

use std::{sync::Arc, time::Instant};

use http::HeaderMap;
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramVec, IntCounter, IntCounterVec, PullingGauge, Registry, TextEncoder,
    histogram_opts, opts,
};
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::{Code, Status};

use super::{budget::Budget, method::METHODS};

const SECONDS: [f64; 12] = [
    0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 600.0,
];

pub(super) struct Metrics {
    registry: Registry,
    handled: IntCounterVec,
    /// In the order of [`METHODS`].
    methods: Vec<MethodMetrics>,
    moves_streamed: IntCounter,
}

struct MethodMetrics {
    started: IntCounter,
    succeeded: IntCounter,
    seconds: Histogram,
}

impl Metrics {
    pub(super) fn new(budget: Arc<Budget>) -> prometheus::Result<Self> {
        let labels = ["grpc_type", "grpc_service", "grpc_method", "grpc_code"];
        let started = opts!("grpc_server_started_total", "Calls started.");
        let started = IntCounterVec::new(started, &labels[..3])?;
        let handled = opts!("grpc_server_handled_total", "Calls ended, by status code.");
        let handled = IntCounterVec::new(handled, &labels)?;
        let seconds = histogram_opts!(
            "grpc_server_handling_seconds",
            "Time from the start of a call to its end.",
            SECONDS.into()
        );
        let seconds = HistogramVec::new(seconds, &labels[..3])?;
        let moves_streamed = IntCounter::new(
            "game_analyzer_moves_streamed_total",
            "Moves sent by Trace and Review.",
        )?;
        let limit = budget.limit() as f64;
        let collectors: [Box<dyn Collector>; 6] = [
            Box::new(started.clone()),
            Box::new(handled.clone()),
            Box::new(seconds.clone()),
            Box::new(moves_streamed.clone()),
            Box::new(PullingGauge::new(
                "game_analyzer_memory_budget_bytes",
                "The whole memory budget.",
                Box::new(move || limit),
            )?),
            Box::new(PullingGauge::new(
                "game_analyzer_memory_budget_used_bytes",
                "The part of the memory budget that calls hold.",
                Box::new(move || budget.used() as f64),
            )?),
        ];
        let registry = Registry::new();
        for collector in collectors {
            registry.register(collector)?;
        }
        let methods = METHODS.iter().map(|method| {
            let values = [method.kind, method.service, method.name, "OK"];
            MethodMetrics {
                started: started.with_label_values(&values[..3]),
                succeeded: handled.with_label_values(&values),
                seconds: seconds.with_label_values(&values[..3]),
            }
        });
        Ok(Self {
            registry,
            methods: methods.collect(),
            handled,
            moves_streamed,
        })
    }

    pub(super) fn moves_streamed(&self) -> IntCounter {
        self.moves_streamed.clone()
    }

    pub(super) fn text(&self) -> prometheus::Result<String> {
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

/// A call in progress. It is counted and logged when dropped: as cancelled,
/// unless it was finished.
pub(super) struct Call {
    metrics: Arc<Metrics>,
    method: usize,
    start: Instant,
    status: Option<Status>,
    _running: Option<TaskTrackerToken>,
}

impl Call {
    pub(super) fn start(
        metrics: Arc<Metrics>,
        method: usize,
        running: Option<TaskTrackerToken>,
    ) -> Self {
        metrics.methods[method].started.inc();
        Self {
            metrics,
            method,
            start: Instant::now(),
            status: None,
            _running: running,
        }
    }

    pub(super) fn finish(mut self, trailers: &HeaderMap) {
        self.status = Status::from_header_map(trailers);
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let (names, metrics) = (&METHODS[self.method], &self.metrics.methods[self.method]);
        let status = self
            .status
            .take()
            .unwrap_or_else(|| Status::cancelled("the caller went away"));
        let (method, seconds) = (names.name, self.start.elapsed().as_secs_f64());
        metrics.seconds.observe(seconds);
        // The labels are spelled as by go-grpc-prometheus, which dashboards expect.
        let code = match status.code() {
            Code::Ok => {
                metrics.succeeded.inc();
                return tracing::debug!(method, code = "OK", seconds, "call ended");
            }
            Code::Cancelled => "Canceled".to_owned(),
            code => format!("{code:?}"),
        };
        let labels = [names.kind, names.service, method, &code];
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
