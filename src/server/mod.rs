//! The standalone server: the service, with connections, auth, telemetry and shutdown around it.

pub(crate) mod auth;
mod connections;
mod drain;
pub(crate) mod resources;
mod routes;
mod screen;
mod telemetry;
mod web;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use http::{HeaderValue, Request};
use tonic::body::Body;
use tower::layer::layer_fn;
use tower::util::option_layer;

pub(crate) use self::connections::TlsFiles;
use self::connections::{Registry, Tls};
use self::telemetry::{Metrics, Telemetry};
use self::{auth::Tokens, routes::Standard, screen::ScreenLayer, web::WebLayer};
use crate::service::{self, Analyzer, Protocol};

const MAX_METRICS_CONNECTIONS: usize = 256;

pub(crate) struct Config {
    pub(crate) analyzer: Analyzer,
    /// Empty for the default: both loopback addresses.
    pub(crate) listen: Vec<SocketAddr>,
    pub(crate) metrics_listen: Option<SocketAddr>,
    pub(crate) max_connections: usize,
    pub(crate) max_connection_age: Option<Duration>,
    pub(crate) shutdown_grace: Duration,
    pub(crate) tls: Option<TlsFiles>,
    pub(crate) tokens: Option<Tokens>,
    pub(crate) protocols: Protocols,
}

pub(crate) enum Protocols {
    GrpcOnly,
    /// Connect, gRPC-Web and the pages too.
    All {
        cors_origins: Vec<HeaderValue>,
    },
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
    let standard = Arc::new(Standard::new(stall_timeout).await);
    let web = match config.protocols {
        Protocols::GrpcOnly => None,
        Protocols::All { cors_origins } => Some(WebLayer {
            standard: Arc::clone(&standard),
            cors_origins,
        }),
    };
    let has_web = web.is_some();
    let alpn: &[&str] = if has_web {
        &["h2", "http/1.1"]
    } else {
        &["h2"]
    };
    let tls = (config
        .tls
        .map(|files| Tls::new(&files, alpn, ping_timeout))
        .transpose())
    .context("the TLS certificate, key or client CA is not usable")?;
    let mut transport = analyzer.server().accept_http1(has_web);
    if let Some(age) = config.max_connection_age {
        // With `max_connection_age_grace`, tonic would close the connection without a GOAWAY.
        transport = transport.max_connection_age(age);
    }
    let open = Registry::new(config.max_connections);
    let metrics = Arc::new(Metrics::new(analyzer.clone(), Arc::clone(&open))?);
    let routes = standard.beside(analyzer.clone())?;

    // A live gRPC peer answers the keepalive pings, so it is never silent for this long.
    let max_silence = stall_timeout + ping_timeout;
    let listeners = connections::bind_all(&config.listen)?;
    if let Some(address) = config.metrics_listen {
        let listener = connections::bind(address)?;
        tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
        let scrapers = Registry::new(MAX_METRICS_CONNECTIONS);
        let incoming = connections::accept(vec![listener], scrapers, max_silence, None);
        tokio::spawn(telemetry::serve_metrics(Arc::clone(&metrics), incoming));
    }
    connections::announce(&listeners, is_secured)?;
    if has_web {
        web::announce(
            listeners[0].local_addr()?,
            tls.as_ref().map_or("http", |_| "https"),
        );
    }

    let (tokens, counted) = (config.tokens.map(Arc::new), Arc::clone(&metrics));
    let mut server = tokio::spawn(
        transport
            .layer(option_layer(web))
            .layer(layer_fn(move |inner| {
                Telemetry::new(inner, Arc::clone(&counted))
            }))
            .layer(ScreenLayer(move |request: &mut Request<Body>| {
                let protocol = if has_web {
                    Protocol::of
                } else {
                    Protocol::grpc_only
                };
                match protocol(request) {
                    Ok(protocol) => (auth::check(tokens.as_deref()?, request).err())
                        .map(|error| protocol.refusal(error.into())),
                    Err(not_a_call) => Some(not_a_call.into_response()),
                }
            }))
            .serve_with_incoming_shutdown(
                routes,
                connections::accept(listeners, Arc::clone(&open), max_silence, tls),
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
