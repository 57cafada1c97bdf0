//! Exports spans over OTLP, as OpenTelemetry's variables say.

use std::{env, path::Path, time::Duration};

use anyhow::{bail, ensure};
use opentelemetry::{KeyValue, trace::TracerProvider};
use opentelemetry_otlp::{SpanExporter, WithTonicConfig};
use opentelemetry_sdk::resource::EnvResourceDetector;
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};
use tracing::Subscriber;
use tracing_subscriber::{Layer, registry::LookupSpan};

use crate::server::File;

/// How long the exit waits for a collector to take the last spans.
const LAST_EXPORT: Duration = Duration::from_millis(200);

/// Has a thread and a bounded queue of its own. What does not fit the queue is dropped.
pub(super) struct Exporter(SdkTracerProvider);

impl Exporter {
    /// A platform may set these variables for all that it runs, so none of them stops the server.
    pub(super) fn from_variables() -> Option<Self> {
        Self::build().unwrap_or_else(|error| {
            tracing::error!(cause = format!("{error:#}"), "spans will not be exported");
            None
        })
    }

    fn build() -> anyhow::Result<Option<Self>> {
        if choice(variable("OTEL_SDK_DISABLED")).as_deref() == Some("true") {
            return Ok(None);
        }
        let endpoint = otlp("ENDPOINT");
        match choice(variable("OTEL_TRACES_EXPORTER")).as_deref() {
            Some(names) if names.split(',').any(|name| name.trim() == "otlp") => {}
            None if endpoint.is_some() => {}
            None | Some("none") => return Ok(None),
            Some(other) => bail!("OTEL_TRACES_EXPORTER must be otlp or none, not {other}"),
        }
        ensure!(
            choice(otlp("PROTOCOL")).is_none_or(|protocol| protocol == "grpc"),
            "OTEL_EXPORTER_OTLP_PROTOCOL must be grpc, which collectors take on port 4317"
        );
        let mut exporter = SpanExporter::builder().with_tonic();
        let is_insecure = choice(otlp("INSECURE")).as_deref() == Some("true");
        let endpoint = choice(endpoint);
        let implies_tls = !is_insecure && endpoint.as_ref().is_some_and(|it| !it.contains("://"));
        if implies_tls {
            tracing::warn!(
                "the OTLP endpoint has no scheme, so spans are sent over TLS; for plain text, begin it with http://"
            );
        }
        if implies_tls || endpoint.is_some_and(|it| it.starts_with("https://")) {
            exporter = exporter.with_tls_config(client_tls()?);
        }
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(exporter.build()?)
            .with_resource(resource());
        Ok(Some(Self(provider.build())))
    }

    pub(super) fn layer<S>(&self) -> impl Layer<S> + use<S>
    where
        S: Subscriber + for<'a> LookupSpan<'a>,
    {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer(env!("CARGO_PKG_NAME")))
            .with_location(false)
            .with_target(false)
            .with_threads(false)
            .with_tracked_inactivity(false)
    }
}

impl Drop for Exporter {
    fn drop(&mut self) {
        if let Err(error) = self.0.shutdown_with_timeout(LAST_EXPORT) {
            tracing::warn!(cause = error.to_string(), "the last spans may be lost");
        }
    }
}

/// The service's name and version, unless the variables give them.
fn resource() -> Resource {
    let defaults = [
        KeyValue::new("service.name", env!("CARGO_PKG_NAME")),
        KeyValue::new("service.version", env!("CARGO_PKG_VERSION")),
    ];
    Resource::builder()
        .with_attributes(defaults)
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(
            variable("OTEL_SERVICE_NAME").map(|name| KeyValue::new("service.name", name)),
        )
        .build()
}

/// An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// The exporter's setting for traces, or else that for every signal.
fn otlp(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

fn choice(value: Option<String>) -> Option<String> {
    value.map(|value| value.trim().to_ascii_lowercase())
}

/// Trusts the authority that is named, or else the system's, and may show a certificate and its key.
fn client_tls() -> anyhow::Result<ClientTlsConfig> {
    let read = |path: String| File::read(Path::new(&path));
    let mut tls = ClientTlsConfig::new();
    tls = match otlp("CERTIFICATE") {
        Some(path) => tls.ca_certificate(Certificate::from_pem(read(path).pem()?)),
        None => tls.with_native_roots(),
    };
    if let Some((cert, key)) = otlp("CLIENT_CERTIFICATE").zip(otlp("CLIENT_KEY")) {
        tls = tls.identity(Identity::from_pem(read(cert).pem()?, read(key).pem()?));
    }
    Ok(tls)
}
