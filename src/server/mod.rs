//! The standalone server: the service, with connections, auth, telemetry and shutdown around it.

pub(crate) mod auth;
mod connections;
mod drain;
mod routes;
mod telemetry;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use tonic::transport::ServerTlsConfig;
use tower::layer::layer_fn;

use self::auth::{Auth, Tokens};
use self::routes::Standard;
use self::telemetry::{Metrics, Telemetry};
use crate::service::{self, Analyzer};

pub(crate) struct Config {
    pub(crate) analyzer: Analyzer,
    /// Empty for the default: both loopback addresses.
    pub(crate) listen: Vec<SocketAddr>,
    pub(crate) metrics_listen: Option<SocketAddr>,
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
    let metrics = Arc::new(Metrics::new(analyzer.clone())?);
    let standard = Standard::new(stall_timeout).await;
    let routes = standard.beside(analyzer.clone())?;

    // A live gRPC peer answers the keepalive pings, so it is never silent for this long.
    let max_silence = stall_timeout + ping_timeout;
    let listeners = connections::bind_all(&config.listen).await?;
    if let Some(address) = config.metrics_listen {
        let listener = connections::bind(address).await?;
        tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
        let incoming = connections::accept(vec![listener], max_silence);
        tokio::spawn(telemetry::serve_metrics(Arc::clone(&metrics), incoming));
    }
    connections::announce(&listeners, is_secured)?;

    let tokens = config.tokens.map(Arc::new);
    let mut server = tokio::spawn(
        transport
            .layer(layer_fn(move |inner| {
                Telemetry::new(inner, Arc::clone(&metrics))
            }))
            .layer(layer_fn(move |inner| Auth::new(inner, tokens.clone())))
            .serve_with_incoming_shutdown(
                routes,
                connections::accept(listeners, max_silence),
                standard.supervisor.shutdown.clone().cancelled_owned(),
            ),
    );
    tokio::select! {
        result = &mut server => Ok(result??),
        () = shutdown => drain::drain(server, &analyzer, &standard, config.shutdown_grace).await,
    }
}
