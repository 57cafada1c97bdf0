//! A call's entry in the ledger.

use std::sync::{Arc, MutexGuard, atomic::Ordering::Relaxed};

use bytes::Bytes;
use scopeguard::ScopeGuard;
use tokio::{sync::Notify, time::Instant};

use super::ledger::{Id, Ledger};
use super::{Admission, Caller, lock};

/// Open from the start of a call until the last piece of its reply has left.
pub(crate) struct Account {
    pub(super) admission: Arc<Admission>,
    pub(super) caller: Caller,
    pub(super) id: Id,
    delivered: Notify,
}

impl Account {
    pub(crate) fn open(admission: &Arc<Admission>, caller: Caller) -> Arc<Self> {
        Arc::new(Self {
            id: lock(&admission.ledger).pools.open(caller),
            admission: Arc::clone(admission),
            caller,
            delivered: Notify::new(),
        })
    }

    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.admission.ledger)
    }

    /// Charges a piece of the reply for as long as the transport keeps it.
    pub(crate) fn queue(self: &Arc<Self>, bytes: Bytes) -> Bytes {
        let (account, len) = (Arc::clone(self), bytes.len());
        self.change_queued(|queued| queued + len);
        let refund = move |()| account.change_queued(|queued| queued - len);
        guarded(bytes, scopeguard::guard((), refund))
    }

    /// Waits until the transport keeps none.
    pub(crate) async fn delivered(&self) {
        while self.ledger().pools.entry(self.id).queued > 0 {
            self.delivered.notified().await;
        }
    }

    fn change_queued(&self, change: impl FnOnce(usize) -> usize) {
        let mut ledger = self.ledger();
        let queued = change(ledger.pools.entry(self.id).queued);
        ledger.set_queued(self.id, queued);
        if queued == 0 {
            self.delivered.notify_one();
        }
    }

    pub(super) fn held(&self) -> usize {
        let ledger = self.ledger();
        let entry = ledger.pools.entry(self.id);
        entry.small + entry.main + entry.queued
    }

    /// Puts the call's memory on loan. Completes if it is evicted, and must end.
    pub(super) async fn lend(&self, since: Instant) {
        let evicted = self.ledger().lend(self.id, since);
        let removal = scopeguard::guard((), |()| self.ledger().end_loan(self.id));
        _ = evicted.await;
        ScopeGuard::into_inner(removal);
        self.admission.evictions.fetch_add(1, Relaxed);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.ledger().close(self.id);
    }
}

/// The same bytes, which keep `guard` until the last of them is dropped.
pub(crate) fn guarded(bytes: Bytes, guard: impl Send + 'static) -> Bytes {
    Bytes::from_owner(Guarded(bytes, guard))
}

struct Guarded<G>(Bytes, G);

impl<G> AsRef<[u8]> for Guarded<G> {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
