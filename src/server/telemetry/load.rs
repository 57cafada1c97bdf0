//! The metrics that are read off the server at each scrape.

use prometheus::core::Collector;
use prometheus::{Counter, Gauge, Opts, Registry, proto::MetricFamily};

use crate::{admission::Load, server::connections};

pub(super) fn families(
    load: &Load,
    connections: &connections::Registry,
) -> prometheus::Result<Vec<MetricFamily>> {
    let named = |name, help| Opts::new(name, help).namespace("game_analyzer");
    let mut metrics = vec![
        gauge(
            named("memory_budget_bytes", "The whole memory budget."),
            load.memory_budget,
        ),
        gauge(
            named(
                "memory_budget_used_bytes",
                "The part of the memory budget that calls hold.",
            ),
            load.memory_used,
        ),
        gauge(
            named(
                "queued_reply_bytes",
                "Pieces of replies that wait for their readers.",
            ),
            load.memory_queued,
        ),
        gauge(
            named("connections_open", "Connections to the service's ports."),
            connections.count(),
        ),
        counter(
            named(
                "connections_refused_total",
                "Connections past --max-connections, other than health probes.",
            ),
            connections.refusals.count() as f64,
        ),
        counter(
            named(
                "tls_handshakes_failed_total",
                "TLS handshakes that began and failed.",
            ),
            connections.failed_handshakes.count() as f64,
        ),
        counter(
            named(
                "evictions_total",
                "Slow clients that lost their memory to a waiting call.",
            ),
            load.evictions as f64,
        ),
    ];
    for (resource, waits) in [
        ("memory", load.memory_waits),
        ("compute", load.compute_waits),
    ] {
        let named = |name, help| named(name, help).const_label("resource", resource);
        metrics.extend([
            gauge(named("calls_waiting", "Calls in a queue."), waits.now),
            counter(
                named("waits_total", "Waits that have ended."),
                waits.ended as f64,
            ),
            counter(
                named("wait_seconds_total", "The time that those waits took."),
                waits.time.as_secs_f64(),
            ),
        ]);
    }
    let registry = Registry::new();
    for metric in metrics {
        registry.register(metric?)?;
    }
    Ok(registry.gather())
}

fn gauge(opts: Opts, value: usize) -> prometheus::Result<Box<dyn Collector>> {
    let gauge = Gauge::with_opts(opts)?;
    gauge.set(value as f64);
    Ok(Box::new(gauge))
}

fn counter(opts: Opts, value: f64) -> prometheus::Result<Box<dyn Collector>> {
    let counter = Counter::with_opts(opts)?;
    counter.inc_by(value);
    Ok(Box::new(counter))
}
