//! The connections that are open, up to a limit, and a few more for health probes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use futures_util::future::{AbortHandle, AbortRegistration};
use slab::Slab;

use super::incidents::Incidents;

/// A newer one closes the oldest, so a probe gets in however many others try. There are enough that
/// each of a crowd is first told OVERLOADED: a new client that hears nothing does not try again.
const MAX_PAST_LIMIT: usize = 512;

pub(in crate::server) struct Registry {
    pub(super) limit: usize,
    connections: Mutex<Connections>,
    /// Connections past the limit that were no probes.
    pub(in crate::server) refusals: Incidents,
    pub(in crate::server) failed_handshakes: Incidents,
}

#[derive(Default)]
struct Connections {
    open: Slab<Open>,
    within_limit: usize,
    /// Their keys, the oldest first.
    past_limit: VecDeque<usize>,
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
    pub(super) is_past_limit: bool,
}

impl Registry {
    pub(in crate::server) fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            connections: Mutex::default(),
            refusals: Incidents::default(),
            failed_handshakes: Incidents::default(),
        })
    }

    /// Of those within the limit.
    pub(in crate::server) fn count(&self) -> usize {
        self.lock().within_limit
    }

    /// Closes those that have not been busy for so long.
    pub(in crate::server) fn hang_up_quiet(&self, quiet: Duration) {
        for (_, open) in &self.lock().open {
            if open.busy_at.is_none_or(|at| at.elapsed() > quiet) {
                open.hang_up.abort();
            }
        }
    }

    /// The connection's task must be abortable by the registration.
    pub(super) fn enter(self: &Arc<Self>) -> (Entry, AbortRegistration) {
        let (mut all, (hang_up, registration)) = (self.lock(), AbortHandle::new_pair());
        let is_past_limit = all.within_limit >= self.limit;
        let key = all.open.insert(Open {
            hang_up: hang_up.clone(),
            busy_at: None,
        });
        match is_past_limit {
            true => all.past_limit.push_back(key),
            false => all.within_limit += 1,
        }
        if all.past_limit.len() > MAX_PAST_LIMIT
            && let Some(oldest) = all.past_limit.pop_front()
        {
            all.open[oldest].hang_up.abort();
        }
        let registry = Arc::clone(self);
        (
            Entry {
                registry,
                key,
                hang_up,
                is_past_limit,
            },
            registration,
        )
    }

    fn lock(&self) -> MutexGuard<'_, Connections> {
        self.connections
            .lock()
            .expect("nothing fails under this lock")
    }
}

impl Entry {
    pub(super) fn mark_busy(&self) {
        self.registry.lock().open[self.key].busy_at = Some(Instant::now());
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut all = self.registry.lock();
        all.open.remove(self.key);
        match self.is_past_limit {
            true => all.past_limit.retain(|&key| key != self.key),
            false => all.within_limit -= 1,
        }
    }
}
