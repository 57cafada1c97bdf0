//! Grants memory and compute to calls, fairly among their callers.
//!
//! A call opens an [`Account`] in the ledger, and holds what it is granted in a [`Permit`].
//! While it waits for its client, a [`StallTimer`] lets other calls evict it.

mod account;
mod caller;
mod fair_queue;
mod lanes;
mod ledger;
mod permit;
mod slots;
mod stall_timer;
mod waits;
mod yielding;

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

pub(crate) use self::account::{Account, guarded};
pub(crate) use self::caller::{Caller, Peer};
pub(crate) use self::lanes::Lane;
use self::{ledger::Ledger, slots::Slots, waits::Waits};
pub(crate) use self::{ledger::Stage, permit::Permit, stall_timer::StallTimer, yielding::give_way};

/// The memory budget and the compute slots, which all calls share.
pub(crate) struct Admission {
    budget: usize,
    ledger: Mutex<Ledger>,
    memory_waits: Waits,
    evictions: AtomicU64,
    slots: Arc<Slots>,
}

/// How busy the server is, for the metrics.
#[cfg(feature = "cli")]
pub(crate) struct Load {
    pub(crate) memory_budget: usize,
    pub(crate) memory_used: usize,
    pub(crate) memory_queued: usize,
    pub(crate) evictions: u64,
    pub(crate) memory_waits: waits::WaitFigures,
    pub(crate) compute_waits: waits::WaitFigures,
}

impl Admission {
    pub(crate) fn new(budget: usize, max_wait: Duration) -> Self {
        Self {
            budget,
            ledger: Mutex::new(Ledger::new(budget)),
            memory_waits: Waits::new("memory", max_wait),
            evictions: AtomicU64::new(0),
            slots: Arc::new(Slots::new(max_wait)),
        }
    }

    pub(crate) fn memory_used(&self) -> usize {
        lock(&self.ledger).pools.used()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn load(&self) -> Load {
        let ledger = lock(&self.ledger);
        Load {
            memory_budget: self.budget,
            memory_used: ledger.pools.used(),
            memory_queued: ledger.pools.queued,
            evictions: self.evictions.load(std::sync::atomic::Ordering::Relaxed),
            memory_waits: self.memory_waits.figures(),
            compute_waits: self.slots.waits.figures(),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no work runs under admission's locks")
}
