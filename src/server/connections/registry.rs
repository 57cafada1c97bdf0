//! The connections that are open, up to a limit.

use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::future::AbortHandle;
use slab::Slab;

pub(in crate::server) struct Registry {
    pub(super) limit: usize,
    /// Of each, how to close it, for as long as that could lose no reply.
    open: Mutex<Slab<Option<AbortHandle>>>,
}

/// A connection's entry, removed when dropped.
pub(super) struct Entry {
    registry: Arc<Registry>,
    key: usize,
}

impl Registry {
    pub(in crate::server) fn new(limit: usize) -> Arc<Self> {
        let open = Mutex::default();
        Arc::new(Self { limit, open })
    }

    pub(in crate::server) fn count(&self) -> usize {
        self.open().len()
    }

    /// Closes those on which no reply can still be on its way. No call must be running.
    pub(in crate::server) fn hang_up_quiet(&self) {
        let open = self.open();
        let quiet = open.iter().flat_map(|(_, hang_up)| hang_up);
        quiet.for_each(AbortHandle::abort);
    }

    /// `None` at the limit.
    pub(super) fn enter(self: &Arc<Self>, hang_up: AbortHandle) -> Option<Entry> {
        let mut open = self.open();
        (open.len() < self.limit).then(|| Entry {
            registry: Arc::clone(self),
            key: open.insert(Some(hang_up)),
        })
    }

    fn open(&self) -> MutexGuard<'_, Slab<Option<AbortHandle>>> {
        self.open.lock().expect("nothing fails under this lock")
    }
}

impl Entry {
    pub(super) fn is_no_longer_quiet(&self) {
        self.registry.open()[self.key] = None;
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        self.registry.open().remove(self.key);
    }
}
