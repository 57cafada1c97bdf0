//! The connections that are open, up to a limit.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::future::{AbortHandle, AbortRegistration};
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

    /// `None` at the limit. The connection's task must be abortable by the registration.
    pub(super) fn enter(self: &Arc<Self>) -> Option<(Entry, AbortRegistration)> {
        let (mut open, (hang_up, registration)) = (self.open(), AbortHandle::new_pair());
        let entry = (open.len() < self.limit).then(|| Entry {
            registry: Arc::clone(self),
            key: open.insert(Open {
                hang_up: hang_up.clone(),
                busy_at: None,
            }),
            hang_up,
        });
        Some((entry?, registration))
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
