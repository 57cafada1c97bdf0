//! The budget, and a call's handle on it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bytes::Bytes;
use scopeguard::ScopeGuard;
use tokio::{sync::Notify, time::Instant};

use super::eviction::{Fault, Offer};
use super::ledger::Ledger;
use super::pools::{Held, Id};
use crate::admission::{call::Caller, lock, waits::Waits};

pub(crate) struct Budget {
    pub(crate) limit: usize,
    pub(crate) waits: Waits,
    evictions: AtomicU64,
    ledger: Mutex<Ledger>,
}

impl Budget {
    pub(crate) fn new(limit: usize, max_wait: Duration) -> Self {
        Self {
            limit,
            waits: Waits::new("memory", max_wait),
            evictions: AtomicU64::new(0),
            ledger: Mutex::new(Ledger::new(limit)),
        }
    }

    pub(crate) fn open(self: &Arc<Self>, caller: Caller) -> Arc<Account> {
        Arc::new(Account {
            id: lock(&self.ledger).pools.open(caller),
            budget: Arc::clone(self),
            delivered: Notify::new(),
        })
    }

    pub(crate) fn used(&self) -> usize {
        lock(&self.ledger).pools.used()
    }

    pub(crate) fn queued(&self) -> usize {
        lock(&self.ledger).pools.queued()
    }

    pub(crate) fn evictions(&self) -> u64 {
        self.evictions.load(Relaxed)
    }
}

/// Open from the start of a call until the last piece of its reply has left.
pub(crate) struct Account {
    pub(super) budget: Arc<Budget>,
    pub(super) id: Id,
    delivered: Notify,
}

impl Account {
    pub(super) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.budget.ledger)
    }

    /// Charges a piece of the reply for as long as the transport keeps it.
    pub(crate) fn queue(self: &Arc<Self>, bytes: Bytes) -> Bytes {
        self.change_queued(|queued| queued + bytes.len());
        let account = Arc::clone(self);
        Bytes::from_owner(QueuedPiece { bytes, account })
    }

    /// Waits until the transport keeps none.
    pub(crate) async fn delivered(&self) {
        while self.ledger().pools.holding(self.id).queued > 0 {
            self.delivered.notified().await;
        }
    }

    fn change_queued(&self, change: impl FnOnce(usize) -> usize) {
        let mut ledger = self.ledger();
        let queued = change(ledger.pools.holding(self.id).queued);
        ledger.set_queued(self.id, queued);
        if queued == 0 {
            self.delivered.notify_one();
        }
    }

    /// Offers the call's memory. Completes if another call takes it; this one must then end.
    pub(crate) async fn offer(&self, fault: Fault, stalled_since: Instant) {
        let offer = Offer {
            has_ended: self.ledger().pools.holding(self.id).held == Held::default(),
            stalled_since,
            id: self.id,
        };
        let evicted = self.ledger().offer(offer, fault);
        let retraction = scopeguard::guard((), |()| self.ledger().retract(offer));
        _ = evicted.await;
        ScopeGuard::into_inner(retraction);
        self.budget.evictions.fetch_add(1, Relaxed);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.ledger().close(self.id);
    }
}

struct QueuedPiece {
    bytes: Bytes,
    account: Arc<Account>,
}

impl AsRef<[u8]> for QueuedPiece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for QueuedPiece {
    fn drop(&mut self) {
        self.account
            .change_queued(|queued| queued - self.bytes.len());
    }
}
