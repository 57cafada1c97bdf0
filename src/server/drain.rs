//! Stops the server within its grace period.
//!
//! ```text
//! signal         a quarter at the latest                    the end
//!   | NOT_SERVING, but calls | GOAWAY; running calls go on | the rest are cut |
//!   | are still accepted     |                             |                  |
//! ```

use std::time::Duration;

use tokio::task::{JoinError, JoinHandle};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tonic_health::ServingStatus;

use super::{connections::Registry, router::Router};

/// How long a balancer that polls health is given to see it change, even if no call runs.
const NOTICE: Duration = Duration::from_secs(2);
/// An idle peer is given twice this to answer GOAWAY and to close.
const FAREWELL: Duration = Duration::from_millis(500);

/// `server` stops listening and sends GOAWAY when health and reflection are shut
/// down. Their calls are not waited for: a health Watch never ends by itself.
pub(super) async fn drain(
    mut server: JoinHandle<()>,
    router: &Router,
    connections: &Registry,
    grace: Duration,
) -> Result<(), JoinError> {
    let end = Instant::now() + grace;
    let goodbye = (grace / 10).min(Duration::from_millis(250));
    let running = &router.analyzer.supervisor.running;
    router.health.report(ServingStatus::NotServing).await;
    tracing::info!(calls = running.len(), "draining");
    running.close();
    let noticed = async {
        if router.health.is_polled() {
            sleep(NOTICE).await;
        }
        running.wait().await;
    };
    _ = timeout(grace / 4, noticed).await;
    router.tonic_supervisor.shutdown.cancel();

    let drained = async {
        let mut was_idle = false;
        loop {
            if let Ok(result) = timeout(FAREWELL, &mut server).await {
                return result;
            }
            // A call that has only just ended may not have sent its reply yet.
            if was_idle && running.is_empty() {
                connections.hang_up_quiet(grace / 2);
            }
            was_idle = running.is_empty();
        }
    };
    if let Ok(result) = timeout_at(end - 2 * goodbye, drained).await {
        return result;
    }
    tracing::warn!(
        calls = running.len(),
        "the grace period is over; cutting calls and connections"
    );
    router.analyzer.supervisor.shutdown.cancel();
    _ = timeout_at(end - goodbye, server).await;
    Ok(())
}
