//! The memory of calls whose clients have fallen behind. A call that waits may have it.

use std::collections::BTreeMap;

use tokio::{sync::oneshot, time::Instant};

use super::pools::{Id, Pools};

#[derive(Default)]
pub(super) struct Loans {
    /// Since when each client has been behind, and what evicts its call.
    by_call: BTreeMap<Id, (Instant, oneshot::Sender<()>)>,
    /// The call that has been evicted, until its memory is back.
    evicted: Option<Id>,
}

impl Loans {
    pub(super) fn add(&mut self, id: Id, since: Instant) -> oneshot::Receiver<()> {
        let (evict, evicted) = oneshot::channel();
        self.by_call.insert(id, (since, evict));
        evicted
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.by_call.remove(&id);
    }

    /// Lets the next call be evicted. Tells whether this one had been.
    pub(super) fn forget_eviction(&mut self, id: Id) -> bool {
        self.evicted.take_if(|it| *it == id).is_some()
    }

    /// Evicts the call whose loan has cost most in bytes times seconds, if all loans together make up `wanted`.
    pub(super) fn call_in(&mut self, pools: &Pools, wanted: usize) {
        let (now, overdraft) = (Instant::now(), pools.overdraft());
        let entries = || self.by_call.keys().map(|&id| pools.entry(id));
        let main: usize = entries().map(|it| it.main).sum();
        let queued: usize = entries().map(|it| it.queued).sum();
        if self.evicted.is_some() || main + queued.min(overdraft) < wanted {
            return;
        }
        let costliest = self.by_call.iter().max_by_key(|&(&id, &(since, _))| {
            let bytes = pools.entry(id).main + pools.entry(id).queued.min(overdraft);
            bytes as u128 * (now - since).as_micros()
        });
        self.evicted = costliest.map(|(&id, _)| id);
        if let Some((_, evict)) = self.evicted.and_then(|id| self.by_call.remove(&id)) {
            _ = evict.send(());
        }
    }
}
