//! The gRPC server.
//!
//! A call passes down once, and its reply comes up once:
//!
//! ```text
//! listener → tonic → gate → service → upload → shared_solver
//!                    relay ←  reply  ←─────────────┘
//! ```

mod budget;
mod compression;
mod cutoff;
mod gate;
mod job;
mod listener;
mod method;
mod metrics;
mod relay;
mod reply;
mod scrape;
mod service;
mod shared_solver;
mod socket;
pub(crate) mod tokens;
mod turns;
mod upload;

use std::{net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::time::{Instant, timeout_at};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::service::Routes;
use tonic::transport::{Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use self::{budget::Budget, gate::Gate, metrics::Metrics, service::Analyzer};
use self::{shared_solver::SharedSolver, tokens::Tokens};
use crate::api::{self, Limits, proto::game_analyzer_server::SERVICE_NAME};

const MAX_STREAMS_PER_CONNECTION: u32 = 128;
/// A larger window lets an upload arrive in bursts that hold up small calls.
const STREAM_WINDOW: u32 = 512 << 10;
/// Each frame costs a hand-over between tasks, and HTTP/2's default is only 16 KiB.
const MAX_FRAME_BYTES: u32 = 128 << 10;
/// Uploads that wait for memory are not read. Were they able to fill the
/// connection's window, they would block every other call on it.
const CONNECTION_WINDOW: u32 = 2 * budget::MAX_WAITING as u32 * STREAM_WINDOW;
/// Health and reflection requests are a few names long.
const MAX_STANDARD_REQUEST_BYTES: usize = 4 << 10;
/// Added to the stall timeout where the wait is for a ping or a handshake.
const ROUND_TRIP: Duration = Duration::from_secs(2);

pub(crate) struct Config {
    /// Empty for the default: both loopback addresses.
    pub(crate) listen: Vec<SocketAddr>,
    pub(crate) metrics_listen: Option<SocketAddr>,
    pub(crate) limits: Limits,
    pub(crate) memory_budget: usize,
    pub(crate) shutdown_grace: Duration,
    pub(crate) stall_timeout: Duration,
    pub(crate) tls: Option<ServerTlsConfig>,
    pub(crate) tokens: Option<Tokens>,
}

/// Serves until `shutdown` completes, then drains within the grace period.
pub(crate) async fn serve(
    config: Config,
    shutdown: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let transport = transport(&config)?;
    let budget = Arc::new(Budget::new(config.memory_budget));
    let metrics = Arc::new(Metrics::new(Arc::clone(&budget))?);
    let solver = SharedSolver::new(config.limits, budget, config.stall_timeout);
    let health = HealthReporter::new();
    report(&health, ServingStatus::Serving).await;
    let routes = routes(Analyzer::new(solver, metrics.moves_streamed()), &health)?;

    // A live gRPC peer answers the keepalive pings, so it is never silent for this long.
    let max_silence = 2 * config.stall_timeout + ROUND_TRIP;
    let listeners = listener::bind_all(&config.listen).await?;
    if let Some(address) = config.metrics_listen {
        let listener = listener::bind(address).await?;
        tracing::info!("metrics at http://{}/metrics", listener.local_addr()?);
        let incoming = listener::accept(vec![listener], max_silence);
        tokio::spawn(scrape::serve(Arc::clone(&metrics), incoming));
    }
    listener::announce(&listeners, config.tls.is_some() || config.tokens.is_some())?;

    let (running, cutting) = (TaskTracker::new(), CancellationToken::new());
    let closing = cutting.child_token();
    let gate = Gate {
        routes,
        tokens: config.tokens,
        metrics,
        stall_timeout: config.stall_timeout,
        running: running.clone(),
        closing: closing.clone(),
        cutting: cutting.clone(),
    };
    let incoming = listener::accept(listeners, max_silence);
    let closed = closing.clone().cancelled_owned();
    let mut server =
        tokio::spawn(transport.serve_with_incoming_shutdown(gate.into_service(), incoming, closed));
    tokio::select! {
        result = &mut server => return Ok(result??),
        () = shutdown => {}
    }

    // Calls are still accepted while others run, so that a balancer can see the
    // health change. The last moments of the grace period are for saying goodbye.
    let end = Instant::now() + config.shutdown_grace;
    let goodbye = (config.shutdown_grace / 10).min(Duration::from_millis(250));
    report(&health, ServingStatus::NotServing).await;
    tracing::info!(calls = running.len(), "draining");
    running.close();
    let drained = async {
        running.wait().await;
        closing.cancel();
        (&mut server).await
    };
    if let Ok(result) = timeout_at(end - 2 * goodbye, drained).await {
        return Ok(result??);
    }
    tracing::warn!(
        calls = running.len(),
        "the grace period is over; cutting calls and connections"
    );
    cutting.cancel();
    _ = timeout_at(end - goodbye, server).await;
    Ok(())
}

fn transport(config: &Config) -> anyhow::Result<Server> {
    let server = Server::builder()
        .max_concurrent_streams(MAX_STREAMS_PER_CONNECTION)
        // h2's default would hang up on a client that cancels 21 calls at once.
        .http2_max_pending_accept_reset_streams(Some(8 * MAX_STREAMS_PER_CONNECTION as usize))
        .max_frame_size(MAX_FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .http2_keepalive_interval(Some(config.stall_timeout))
        .http2_keepalive_timeout(Some(config.stall_timeout + ROUND_TRIP));
    let Some(tls) = config.tls.clone() else {
        return Ok(server);
    };
    let tls = tls.timeout(config.stall_timeout + ROUND_TRIP);
    server
        .tls_config(tls)
        .context("the TLS certificate, key or client CA is not usable")
}

fn routes(analyzer: Analyzer, health: &HealthReporter) -> anyhow::Result<Routes> {
    let health = HealthServer::new(HealthService::from_health_reporter(health.clone()));
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(api::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // With these, grpcurl can show an error's reason.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let limit = MAX_STANDARD_REQUEST_BYTES;
    Ok(Routes::new(analyzer)
        .add_service(health.max_decoding_message_size(limit))
        .add_service(reflection().build_v1()?.max_decoding_message_size(limit))
        .add_service(
            reflection()
                .build_v1alpha()?
                .max_decoding_message_size(limit),
        )
        .prepare())
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for service in ["", SERVICE_NAME] {
        health.set_service_status(service, status).await;
    }
}
