//! The standalone server: the service, with connections, auth, telemetry and shutdown around it.

pub(crate) mod auth;
mod connections;
mod drain;
pub(crate) mod pem;
mod reload;
pub(crate) mod resources;
mod routes;
mod screen;
mod secrets;
mod telemetry;
mod web;

use std::sync::{Arc, mpsc};
use std::{path::PathBuf, time::Duration};

use http::{HeaderValue, Request};
use tokio::task::JoinSet;
use tonic::body::Body;
use tower::layer::layer_fn;
use tower::util::option_layer;

pub(crate) use self::connections::{Address, TlsFiles, socket_path};
pub(crate) use self::secrets::Secrets;
use self::telemetry::{Metrics, Telemetry};
use self::{connections::Registry, routes::Standard, screen::ScreenLayer, web::WebLayer};
use crate::service::{self, Analyzer, Protocol};

const MAX_METRICS_CONNECTIONS: usize = 256;

pub(crate) struct Config {
    pub(crate) analyzer: Analyzer,
    pub(crate) listen: Vec<Address>,
    pub(crate) metrics_listen: Option<Address>,
    pub(crate) max_connections: usize,
    pub(crate) max_connection_age: Option<Duration>,
    pub(crate) shutdown_grace: Duration,
    pub(crate) tls: Option<TlsFiles>,
    pub(crate) token_file: Option<PathBuf>,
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
/// Certificates and tokens are reloaded when their files change, and at each of `reloads`.
pub(crate) async fn serve(
    config: Config,
    secrets: Secrets,
    reloads: mpsc::Receiver<()>,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let analyzer = config.analyzer;
    let stall_timeout = analyzer.supervisor().stall_timeout;
    let ping_timeout = service::ping_timeout(stall_timeout);
    let is_secured = config.tls.is_some() || config.token_file.is_some();
    let standard = Arc::new(Standard::new(stall_timeout).await);
    let web = match config.protocols {
        Protocols::GrpcOnly => None,
        Protocols::All { cors_origins } => Some(WebLayer {
            standard: Arc::clone(&standard),
            cors_origins,
        }),
    };
    let has_web = web.is_some();
    let Secrets {
        reloader,
        tls,
        tokens,
    } = secrets;
    let mut transport = analyzer.server().accept_http1(has_web);
    if let Some(age) = config.max_connection_age {
        // With `max_connection_age_grace`, tonic would close the connection without a GOAWAY.
        transport = transport.max_connection_age(age);
    }
    let open = Registry::new(config.max_connections);
    let metrics = Arc::new(Metrics::new(analyzer.clone(), Arc::clone(&open))?);
    reloader.start(reloads, metrics.reload_failing.clone())?;
    let routes = standard.beside(analyzer.clone())?;

    // A live gRPC peer answers the keepalive pings, so it is never silent for this long.
    let max_silence = stall_timeout + ping_timeout;
    let listeners = connections::bind(&config.listen)?;
    let mut metrics_page = JoinSet::new();
    if let Some(address) = config.metrics_listen {
        let listeners = connections::bind(&[address])?;
        match listeners[0].ip {
            Some(address) => tracing::info!("metrics at http://{address}/metrics"),
            None => tracing::info!("metrics at /metrics on {}", listeners[0].name),
        }
        let scrapers = Registry::new(MAX_METRICS_CONNECTIONS);
        let incoming = connections::accept(listeners, scrapers, max_silence, None);
        metrics_page.spawn(telemetry::serve_metrics(Arc::clone(&metrics), incoming));
    }
    connections::announce(&listeners, is_secured);
    if has_web && let Some(address) = listeners.iter().find_map(|listener| listener.ip) {
        web::announce(address, tls.as_ref().map_or("http", |_| "https"));
    }

    let counted = Arc::clone(&metrics);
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
                    Ok(protocol) => (auth::check(&tokens.as_ref()?.borrow(), request).err())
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
    let result = tokio::select! {
        result = &mut server => Ok(result??),
        () = shutdown => {
            let grace = config.shutdown_grace;
            drain::drain(server, &analyzer, &standard, &metrics, &open, grace).await
        }
    };
    // The exit would not wait for its socket's file to be removed.
    metrics_page.shutdown().await;
    result
}
