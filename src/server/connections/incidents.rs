//! Counts what any peer can cause at will, and keeps it from flooding the log.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

const LOG_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::server) struct Incidents {
    count: AtomicU64,
    logged_at: Mutex<Option<Instant>>,
}

impl Incidents {
    /// Counts one, and calls `log` unless the one before was only just logged.
    pub(super) fn add(&self, log: impl FnOnce()) {
        self.count.fetch_add(1, Relaxed);
        let mut last = self.logged_at.lock().expect("nothing fails under it");
        if last.is_none_or(|at| at.elapsed() >= LOG_PERIOD) {
            *last = Some(Instant::now());
            log();
        }
    }

    pub(in crate::server) fn count(&self) -> u64 {
        self.count.load(Relaxed)
    }
}
