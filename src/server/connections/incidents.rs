//! Counts what any peer can cause at will, and keeps it from flooding the log.

use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

const LOG_PERIOD: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::server) struct Incidents(Mutex<Tally>);

#[derive(Default)]
struct Tally {
    count: u64,
    logged_at: Option<Instant>,
}

impl Incidents {
    /// Counts one, and calls `log` unless the one before was only just logged.
    pub(super) fn add(&self, log: impl FnOnce()) {
        let mut tally = self.tally();
        tally.count += 1;
        if tally.logged_at.is_none_or(|at| at.elapsed() >= LOG_PERIOD) {
            tally.logged_at = Some(Instant::now());
            log();
        }
    }

    pub(in crate::server) fn count(&self) -> u64 {
        self.tally().count
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.0.lock().expect("nothing fails under this lock")
    }
}
