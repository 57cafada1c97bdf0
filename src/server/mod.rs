//! The standalone server: the service, with connections, auth, telemetry and shutdown around it.

pub(crate) mod auth;
mod connections;
mod drain;
pub(crate) mod resources;
mod routes;
mod screen;
mod telemetry;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use http::Request;
use tonic::{body::Body, transport::ServerTlsConfig};
use tower::layer::layer_fn;

use self::telemetry::{Metrics, Telemetry};
use self::{auth::Tokens, connections::Registry, routes::Standard, screen::ScreenLayer};
use crate::service::{self, Analyzer};

const MAX_METRICS_CONNECTIONS: usize = 256;

pub(crate) struct Config {
    pub(crate) analyzer: Analyzer,
    /// Empty for the default: both loopback addresses.
    pub(crate) listen: Vec<SocketAddr>,
    pub(crate) metrics_listen: Option<SocketAddr>,
    pub(crate) max_connections: usize,
    pub(crate) max_connection_age: Option<Duration>,
    pub(crate) shutdown_grace: Duration,
    pub(crate) tls: Option<ServerTlsConfig>,
    pub(crate) tokens: Option<Tokens>,
}

/// Serves until `shutdown` completes, then drains within the grace period.
pub(crate) async fn serve(
    config: Config,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let analyzer = config.analyzer;
    let stall_timeout = analyzer.supervisor().stall_timeout;
    let ping_timeout = service::ping_timeout(stall_timeout);
    let is_secured = config.tls.is_some() || config.tokens.is_some();
    let mut transport = analyzer.server();
    if let Some(tls) = config.tls {
        transport = (transport.tls_config(tls.timeout(ping_timeout)))
            .context("the TLS certificate, key or client CA is not usable")?;
    }
    if let Some(age) = config.max_connection_age {
        // With `max_connection_age_grace`, tonic would close the connection without a GOAWAY.
        transport = transport.max_connection_age(age);
    }
    let open = Registry::new(config.max_connections);
    let metrics = Arc::new(Metrics::new(analyzer.clone(), Arc::clone(&open))?);
    let standard = Standard::new(stall_timeout).await;
    let routes = standard.beside(analyzer.clone())?;

    // A live gRPC peer answers the keepalive pings, so it is never silent for this long.
    let max_silence = stall_timeout + ping_timeout;
    let listeners = connections::bind_all(&config.listen)?;
    if let Some(address) = config.metrics_listen {
        let listener = connections::bind(address)?;
        tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
        let scrapers = Registry::new(MAX_METRICS_CONNECTIONS);
        let incoming = connections::accept(vec![listener], scrapers, max_silence);
        tokio::spawn(telemetry::serve_metrics(Arc::clone(&metrics), incoming));
    }
    connections::announce(&listeners, is_secured)?;

    let (tokens, counted) = (config.tokens.map(Arc::new), Arc::clone(&metrics));
    let mut server = tokio::spawn(
        transport
            .layer(layer_fn(move |inner| {
                Telemetry::new(inner, Arc::clone(&counted))
            }))
            .layer(ScreenLayer(move |request: &mut Request<Body>| {
                service::wrong_protocol(request)
                    .or_else(|| auth::refusal(tokens.as_deref(), request))
            }))
            .serve_with_incoming_shutdown(
                routes,
                connections::accept(listeners, Arc::clone(&open), max_silence),
                standard.supervisor.shutdown.clone().cancelled_owned(),
            ),
    );
    tokio::select! {
        result = &mut server => Ok(result??),
        () = shutdown => {
            let grace = config.shutdown_grace;
            drain::drain(server, &analyzer, &standard, &metrics, &open, grace).await
        }
    }
}
