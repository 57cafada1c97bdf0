//! Stops the server within its grace period.

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout_at};
use tonic_health::ServingStatus;

use super::routes::Standard;
use crate::service::Analyzer;

/// Calls are still accepted while others run, so that a balancer can see the
/// health change. The last moments of the grace period are for saying goodbye.
///
/// `server` starts to close its connections when the standard services are shut
/// down. Their calls are not waited for: a health Watch never ends by itself.
pub(super) async fn drain(
    mut server: JoinHandle<Result<(), tonic::transport::Error>>,
    analyzer: &Analyzer,
    standard: &Standard,
    grace: Duration,
) -> anyhow::Result<()> {
    let end = Instant::now() + grace;
    let goodbye = (grace / 10).min(Duration::from_millis(250));
    let running = &analyzer.supervisor().running;
    standard.report(ServingStatus::NotServing).await;
    tracing::info!(calls = running.len(), "draining");
    running.close();
    let drained = async {
        running.wait().await;
        standard.supervisor.shutdown.cancel();
        (&mut server).await
    };
    if let Ok(result) = timeout_at(end - 2 * goodbye, drained).await {
        return Ok(result??);
    }
    tracing::warn!(
        calls = running.len(),
        "the grace period is over; cutting calls and connections"
    );
    analyzer.supervisor().shutdown.cancel();
    standard.supervisor.shutdown.cancel();
    _ = timeout_at(end - goodbye, server).await;
    Ok(())
}
