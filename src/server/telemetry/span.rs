//! A call's span, under OpenTelemetry's conventions for RPCs.

use std::collections::HashMap;

use http::{HeaderMap, HeaderName, Request};
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TraceId};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::{Code, Status, body::Body};
use tonic_types::StatusExt;
use tracing::{Span, field::Empty};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::labels::{self, Labels};
use crate::{admission::Peer, server::health, service::ContentType};

static TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
/// As much `tracestate` as W3C asks to be passed on. Each span has a copy of it.
const MAX_HEADER_BYTES: usize = 512;

/// Where spans are not exported, the span is disabled and only the caller can give a trace's id.
pub(super) fn start(
    request: &Request<Body>,
    content_type: Option<ContentType>,
    labels: Labels,
    peer: Peer,
) -> (Span, Option<TraceId>) {
    let headers = request.headers();
    let parent = (headers.contains_key(&TRACEPARENT)).then(|| {
        TraceContextPropagator::new().extract_with_context(&Context::new(), &fields(headers))
    });
    // Probes would bury every other trace.
    if parent.is_none() && health::PATHS.contains(&request.uri().path()) {
        return (Span::none(), None);
    }
    let span = tracing::debug_span!(parent: None, "call", otel.kind = "server", otel.name = Empty);
    if span.is_disabled() {
        return (span, parent.as_ref().and_then(trace_id));
    }
    if let Some(parent) = parent {
        // Fails only for a span that has begun.
        _ = span.set_parent(parent);
    }
    describe(&span, content_type, labels, peer);
    let id = trace_id(&span.context());
    (span, id)
}

fn describe(span: &Span, content_type: Option<ContentType>, labels: Labels, peer: Peer) {
    let system = match content_type {
        Some(ContentType::Grpc) => "grpc",
        _ => "connectrpc",
    };
    let [_, service, name] = labels;
    let method = (labels != labels::UNKNOWN).then(|| format!("{service}/{name}"));
    span.record("otel.name", method.as_deref().unwrap_or(system));
    span.set_attribute("rpc.system.name", system);
    span.set_attribute("rpc.method", method.unwrap_or_else(|| "_OTHER".to_owned()));
    if let Peer::Tcp(peer) = peer {
        span.set_attribute("network.peer.address", peer.ip().to_canonical().to_string());
        span.set_attribute("network.peer.port", i64::from(peer.port()));
    }
}

/// The status's message is left out, since it may quote the request.
pub(super) fn end(span: &Span, status: &Status) {
    if span.is_disabled() {
        return;
    }
    let code = code_name(status.code());
    if let Some(info) = status.get_details_error_info() {
        span.set_attribute("game_analyzer.reason", info.reason);
    }
    // The other codes tell of the caller's mistakes.
    if let Code::Unknown
    | Code::DeadlineExceeded
    | Code::Unimplemented
    | Code::Internal
    | Code::Unavailable
    | Code::DataLoss = status.code()
    {
        span.set_attribute("error.type", code.clone());
        span.set_status(opentelemetry::trace::Status::error(""));
    }
    span.set_attribute("rpc.status_code", code);
}

/// As in `DEADLINE_EXCEEDED`.
fn code_name(code: Code) -> String {
    let mut name = String::new();
    for letter in format!("{code:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

fn trace_id(context: &Context) -> Option<TraceId> {
    Some(context.span().span_context().trace_id()).filter(|&id| id != TraceId::INVALID)
}

/// W3C's two headers, each with all of its lines.
fn fields(headers: &HeaderMap) -> HashMap<String, String> {
    let field = |name: &str| {
        let lines = headers.get_all(name).into_iter().map(|it| it.to_str().ok());
        let value = lines.collect::<Option<Vec<_>>>()?.join(",");
        (value.len() <= MAX_HEADER_BYTES).then(|| (name.to_owned(), value))
    };
    ["traceparent", "tracestate"]
        .into_iter()
        .filter_map(field)
        .collect()
}
