//! What calls share, and what outlives each of them.

use std::{sync::Arc, time::Duration};

use futures_util::future::AbortHandle;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::admission::Peer;

const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(60);

/// What the standalone server knows of a call's connection.
pub(crate) struct Connection {
    pub(crate) peer: Peer,
    /// A hash of the client's certificate.
    #[cfg(feature = "cli")]
    pub(crate) certificate: Option<u64>,
    pub(crate) hang_up: AbortHandle,
    /// Such a connection may only ask for health.
    #[cfg(feature = "cli")]
    pub(crate) is_past_limit: bool,
    /// Set for HTTP/1, which has no pings: only a running call shows that it is in use.
    #[cfg(feature = "cli")]
    pub(crate) http1_calls: std::sync::OnceLock<TaskTracker>,
}

/// The timeouts and the shutdown that a service's calls share.
pub(crate) struct Supervisor {
    /// For uploads and silent connections.
    pub(crate) stall_timeout: Duration,
    pub(super) reader_timeout: Option<Duration>,
    /// Cuts every call with SHUTTING_DOWN.
    pub(crate) shutdown: CancellationToken,
    pub(crate) running: TaskTracker,
}

impl Supervisor {
    pub(crate) fn new(stall_timeout: Option<Duration>) -> Arc<Self> {
        Arc::new(Self {
            stall_timeout: stall_timeout.unwrap_or(DEFAULT_STALL_TIMEOUT),
            reader_timeout: stall_timeout,
            shutdown: CancellationToken::new(),
            running: TaskTracker::new(),
        })
    }
}
