//! The connections that are open, up to a limit.

use std::future::{Pending, pending};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::future::{AbortHandle, Abortable, abortable};
use slab::Slab;

pub(in crate::server) struct Registry {
    pub(super) limit: usize,
    open: Mutex<Slab<Open>>,
}

struct Open {
    hang_up: AbortHandle,
    /// When it was last sent so much that a part may be on its way for long.
    busy_at: Option<Instant>,
}

/// A connection's entry, removed when dropped.
pub(super) struct Entry {
    registry: Arc<Registry>,
    /// No other open connection has it.
    pub(super) key: usize,
    pub(super) hang_up: AbortHandle,
    pub(super) hung_up: Abortable<Pending<()>>,
}

impl Registry {
    pub(in crate::server) fn new(limit: usize) -> Arc<Self> {
        let open = Mutex::default();
        Arc::new(Self { limit, open })
    }

    pub(in crate::server) fn count(&self) -> usize {
        self.open().len()
    }

    /// Closes those that have not been busy for so long.
    pub(in crate::server) fn hang_up_quiet(&self, quiet: Duration) {
        for (_, open) in self.open().iter() {
            if open.busy_at.is_none_or(|at| at.elapsed() > quiet) {
                open.hang_up.abort();
            }
        }
    }

    /// `None` at the limit.
    pub(super) fn enter(self: &Arc<Self>) -> Option<Entry> {
        let (mut open, (hung_up, hang_up)) = (self.open(), abortable(pending()));
        (open.len() < self.limit).then(|| Entry {
            registry: Arc::clone(self),
            key: open.insert(Open {
                hang_up: hang_up.clone(),
                busy_at: None,
            }),
            hang_up,
            hung_up,
        })
    }

    fn open(&self) -> MutexGuard<'_, Slab<Open>> {
        self.open.lock().expect("nothing fails under this lock")
    }
}

impl Entry {
    pub(super) fn mark_busy(&self) {
        self.registry.open()[self.key].busy_at = Some(Instant::now());
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.registry.open().remove(self.key);
    }
}
