//! The standalone server: the service, with connections, auth, telemetry and shutdown around it.

mod connections;
mod drain;
mod file;
mod health;
mod reload;
pub(crate) mod resources;
mod router;
mod secrets;
mod telemetry;
pub(crate) mod tokens;
mod web;

use std::sync::{Arc, mpsc};
use std::{path::PathBuf, time::Duration};

use futures_util::{FutureExt, future::ready};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tonic_health::ServingStatus;

use self::connections::{Acceptor, Registry};
pub(crate) use self::connections::{Address, TlsFiles};
pub(crate) use self::{file::File, secrets::Secrets, web::Cors};
use self::{router::Router, telemetry::Metrics};
use crate::service::Analyzer;

const MAX_METRICS_CONNECTIONS: usize = 256;

pub(crate) struct Config {
    pub(crate) analyzer: Analyzer,
    pub(crate) listen: Vec<Address>,
    pub(crate) metrics_listen: Option<Address>,
    pub(crate) max_connections: usize,
    pub(crate) max_connection_age: Option<Duration>,
    pub(crate) idle_timeout: Option<Duration>,
    pub(crate) shutdown_grace: Duration,
    pub(crate) tls: Option<TlsFiles>,
    pub(crate) token_file: Option<PathBuf>,
    /// Leaves out Connect, gRPC-Web, plain streams and the pages.
    pub(crate) is_grpc_only: bool,
    pub(crate) cors: Cors,
}

/// Serves until `shutdown` completes, then drains within the grace period.
/// Certificates and tokens are reloaded when their files change, and at each of `reloads`.
pub(crate) async fn serve(
    config: Config,
    secrets: Secrets,
    reloads: mpsc::Receiver<()>,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let stall_timeout = config.analyzer.supervisor.stall_timeout;
    let is_secured = config.tls.is_some() || config.token_file.is_some();
    let open = Registry::new(config.max_connections);
    let metrics = Arc::new(Metrics::new(config.analyzer.clone(), Arc::clone(&open))?);
    (secrets.reloader).start(reloads, metrics.reload_failing.clone())?;
    let router = Arc::new(Router::new(&config, Arc::clone(&metrics), secrets.tokens)?);
    router.health.report(ServingStatus::Serving).await;

    let listeners = connections::bind(&config.listen)?;
    let mut metrics_port = JoinSet::new();
    if let Some(address) = config.metrics_listen {
        let listeners = connections::bind(&[address])?;
        match listeners[0].ip {
            Some(address) => tracing::info!("metrics at http://{address}/metrics"),
            None => tracing::info!("metrics at /metrics on {}", listeners[0].name),
        }
        let acceptor = Acceptor {
            handler: Box::new(move |it, _| ready(web::metrics_page(&it, &metrics)).boxed()),
            registry: Registry::new(MAX_METRICS_CONNECTIONS),
            // A scraper keeps its connection from one scrape to the next.
            http: connections::http(stall_timeout, Some(connections::max_silence(stall_timeout))),
            tls: None,
            stall_timeout,
            max_age: None,
            closing: CancellationToken::new(),
        };
        metrics_port.spawn(acceptor.serve(listeners));
    }
    connections::announce(&listeners, is_secured);
    let mut http = connections::http(stall_timeout, config.idle_timeout);
    if config.is_grpc_only {
        http = http.http2_only();
    } else if let Some(address) = listeners.iter().find_map(|listener| listener.ip) {
        web::announce(address, config.tls.map_or("http", |_| "https"));
    }

    let shared = Arc::clone(&router);
    let acceptor = Acceptor {
        handler: Box::new(move |request, connection| shared.route(request, connection)),
        registry: Arc::clone(&open),
        http,
        tls: secrets.tls,
        stall_timeout,
        max_age: config.max_connection_age,
        closing: router.tonic_supervisor.shutdown.clone(),
    };
    let mut server = tokio::spawn(acceptor.serve(listeners));
    let result = tokio::select! {
        result = &mut server => result,
        () = shutdown => drain::drain(server, &router, &open, config.shutdown_grace).await,
    };
    // The exit would not wait for its socket's file to be removed.
    metrics_port.shutdown().await;
    Ok(result?)
}
