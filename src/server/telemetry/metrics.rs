//! The Prometheus metrics.

use std::sync::Arc;

use prometheus::{
    Histogram, IntCounter, IntCounterVec, IntGauge, Registry, TextEncoder, histogram_opts, opts,
    register_histogram_vec_with_registry, register_int_counter_vec_with_registry,
    register_int_counter_with_registry, register_int_gauge_with_registry,
};

use super::labels::{self, Labels};
use super::load;
use crate::{server::connections, service::Analyzer};

const SECONDS: [f64; 12] = [
    0.0001, 0.0005, 0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0, 600.0,
];

pub(in crate::server) struct Metrics {
    registry: Registry,
    analyzer: Analyzer,
    connections: Arc<connections::Registry>,
    known: Vec<Arc<MethodMetrics>>,
    unknown: Arc<MethodMetrics>,
    pub(super) handled: IntCounterVec,
    pub(super) moves_streamed: IntCounter,
    pub(in crate::server) reload_failing: IntGauge,
}

pub(super) struct MethodMetrics {
    pub(super) labels: Labels,
    pub(super) started: IntCounter,
    pub(super) succeeded: IntCounter,
    pub(super) seconds: Histogram,
}

impl Metrics {
    pub(in crate::server) fn new(
        analyzer: Analyzer,
        connections: Arc<connections::Registry>,
    ) -> prometheus::Result<Self> {
        let registry = Registry::new();
        let labels = ["grpc_type", "grpc_service", "grpc_method", "grpc_code"];
        let started = opts!("grpc_server_started_total", "Calls started.");
        let started = register_int_counter_vec_with_registry!(started, &labels[..3], registry)?;
        let handled = opts!("grpc_server_handled_total", "Calls ended, by status code.");
        let handled = register_int_counter_vec_with_registry!(handled, &labels, registry)?;
        let seconds = histogram_opts!(
            "grpc_server_handling_seconds",
            "Time from the start of a call to its end.",
            SECONDS.into()
        );
        let seconds = register_histogram_vec_with_registry!(seconds, &labels[..3], registry)?;
        let moves_streamed = register_int_counter_with_registry!(
            "game_analyzer_moves_streamed_total",
            "Moves sent by Export, and by each RPC that streams moves.",
            registry,
        )?;
        let reload_failing = register_int_gauge_with_registry!(
            "game_analyzer_reload_failing",
            "1 while a file of certificates or tokens has a fault.",
            registry,
        )?;
        let method = |labels @ [shape, service, name]: Labels| {
            Arc::new(MethodMetrics {
                labels,
                started: started.with_label_values(&labels),
                succeeded: handled.with_label_values(&[shape, service, name, "OK"]),
                seconds: seconds.with_label_values(&labels),
            })
        };
        Ok(Self {
            registry,
            analyzer,
            connections,
            known: labels::known().map(method).collect(),
            unknown: method(labels::UNKNOWN),
            handled,
            moves_streamed,
            reload_failing,
        })
    }

    /// Those of the method with this request path.
    pub(super) fn method(&self, path: &str) -> &Arc<MethodMetrics> {
        let names = path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let is_named = |[_, service, name]: Labels| names == Some((service, name));
        let known = self.known.iter().find(|method| is_named(method.labels));
        known.unwrap_or(&self.unknown)
    }

    pub(in crate::server) fn text(&self) -> prometheus::Result<String> {
        let mut families = load::families(&self.analyzer.admission.load(), &self.connections)?;
        families.extend(self.registry.gather());
        TextEncoder::new().encode_to_string(&families)
    }
}
