//! The metrics that are read off the server at each scrape.

use prometheus::{
    Registry, proto::MetricFamily, register_counter_vec_with_registry,
    register_counter_with_registry, register_gauge_vec_with_registry, register_gauge_with_registry,
};

use crate::{admission::Load, server::connections};

pub(super) fn families(
    load: &Load,
    connections: &connections::Registry,
) -> prometheus::Result<Vec<MetricFamily>> {
    let registry = Registry::new_custom(Some("game_analyzer".into()), None)?;
    let gauge = |name, help| register_gauge_with_registry!(name, help, registry);
    let counter = |name, help| register_counter_with_registry!(name, help, registry);
    gauge("memory_budget_bytes", "The whole memory budget.")?.set(load.memory_budget as f64);
    gauge(
        "memory_budget_used_bytes",
        "The part of the memory budget that calls hold.",
    )?
    .set(load.memory_used as f64);
    gauge(
        "queued_reply_bytes",
        "Pieces of replies that wait for their readers.",
    )?
    .set(load.memory_queued as f64);
    gauge("connections_open", "Connections to the service's ports.")?
        .set(connections.count() as f64);
    counter(
        "connections_refused_total",
        "Connections past --max-connections, other than health probes.",
    )?
    .inc_by(connections.refusals.count() as f64);
    counter(
        "tls_handshakes_failed_total",
        "TLS handshakes that began and failed.",
    )?
    .inc_by(connections.failed_handshakes.count() as f64);
    counter(
        "evictions_total",
        "Slow clients that lost their memory to a waiting call.",
    )?
    .inc_by(load.evictions as f64);

    let by = &["resource"];
    let gauges = |name, help| register_gauge_vec_with_registry!(name, help, by, registry);
    let counters = |name, help| register_counter_vec_with_registry!(name, help, by, registry);
    let waiting = gauges("calls_waiting", "Calls in a queue.")?;
    let ended = counters("waits_total", "Waits that have ended.")?;
    let seconds = counters("wait_seconds_total", "The time that those waits took.")?;
    for (resource, waits) in [
        (["memory"], load.memory_waits),
        (["compute"], load.compute_waits),
    ] {
        waiting.with_label_values(&resource).set(waits.now as f64);
        ended
            .with_label_values(&resource)
            .inc_by(waits.ended as f64);
        seconds
            .with_label_values(&resource)
            .inc_by(waits.time.as_secs_f64());
    }
    Ok(registry.gather())
}
