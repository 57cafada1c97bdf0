//! Who holds which memory, and whether a need fits.
//!
//! Small calls have a sixteenth of the budget as a pool of their own, in which callers take no turns.
//! The rest is the main pool. A call holds its memory wholly in one of the two.

use std::collections::BTreeMap;

use slab::Slab;

use super::forecasts::Forecasts;
use super::need::{Id, Need};
use crate::admission::Caller;

/// A call is small if it holds no more than this, or no more than a thousandth of the budget.
const SMALL_CALL_BYTES: usize = 1 << 20;
/// A call that holds no more than this has a reply too short to wait for its reader.
const TINY_CALL_BYTES: usize = 32 << 10;

/// Bytes of each pool.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Usage {
    pub(crate) small: usize,
    pub(crate) main: usize,
}

/// The state of one account.
pub(crate) struct Entry {
    pub(crate) caller: Caller,
    pub(crate) held: Usage,
    /// The pieces of its reply that lie in the transport. They may outlive the call.
    pub(crate) queued: usize,
    /// The most that it has held of the main pool.
    pub(crate) peak: usize,
}

pub(crate) struct Pools {
    budget: usize,
    entries: Slab<Entry>,
    by_caller: BTreeMap<Caller, Usage>,
    held: Usage,
    queued: usize,
    pub(super) forecasts: Forecasts,
}

pub(crate) fn main_size(budget: usize) -> usize {
    budget - budget / 16
}

impl Pools {
    pub(crate) fn new(budget: usize) -> Self {
        Self {
            budget,
            entries: Slab::new(),
            by_caller: BTreeMap::new(),
            held: Usage::default(),
            queued: 0,
            forecasts: Forecasts::default(),
        }
    }

    pub(crate) fn open(&mut self, caller: Caller) -> Id {
        self.entries.insert(Entry {
            caller,
            held: Usage::default(),
            queued: 0,
            peak: 0,
        })
    }

    pub(crate) fn close(&mut self, id: Id) {
        self.entries.remove(id);
    }

    pub(crate) fn entry(&self, id: Id) -> &Entry {
        &self.entries[id]
    }

    /// By all calls of the caller that made this one.
    pub(crate) fn held_by_caller_of(&self, id: Id) -> Usage {
        let held = self.by_caller.get(&self.entries[id].caller);
        held.copied().unwrap_or_default()
    }

    pub(crate) fn used(&self) -> usize {
        self.held.small + self.held.main
    }

    #[cfg(feature = "cli")]
    pub(crate) fn queued(&self) -> usize {
        self.queued
    }

    pub(crate) fn main_size(&self) -> usize {
        main_size(self.budget)
    }

    /// Queued pieces may take a sixteenth beside the budget. Any more comes out of the main pool.
    pub(crate) fn queued_in_main(&self) -> usize {
        self.queued.saturating_sub(self.budget / 16)
    }

    pub(crate) fn set_queued(&mut self, id: Id, bytes: usize) {
        self.queued = self.queued + bytes - self.entries[id].queued;
        self.entries[id].queued = bytes;
    }

    /// A caller may hold no more of the small pool than it leaves free, so that a newcomer finds room.
    ///
    /// Only tiny calls get its last quarter, since stalled readers stay. Only they get any of it
    /// while queued pieces overdraw the main pool, since other calls would add to those.
    pub(crate) fn take_small(&mut self, id: Id, total: usize) -> bool {
        let Usage { small, main } = self.entries[id].held;
        if main > 0 || total > SMALL_CALL_BYTES.max(self.budget / 1024) {
            return false;
        }
        let size = match total {
            ..=TINY_CALL_BYTES => self.budget / 16,
            _ if self.in_main() > self.main_size() => 0,
            _ => self.budget / 16 / 4 * 3,
        };
        let fits = self.held_by_caller_of(id).small + self.held.small + 2 * (total - small) <= size;
        if fits {
            self.hold(id, Usage { small: total, main });
        }
        fits
    }

    /// From the small pool if it can, or else from the main one.
    pub(crate) fn take(&mut self, id: Id, need: Need) -> bool {
        if self.take_small(id, need.total) {
            return true;
        }
        let fits = self.fits(id, need);
        if fits {
            let main = need.total;
            self.hold(id, Usage { small: 0, main });
            self.forecasts.set(id, main, need.later);
        }
        fits
    }

    /// In the main pool.
    pub(crate) fn fits(&self, id: Id, need: Need) -> bool {
        self.shortfall(id, need) == 0 && self.leaves_room(id, need)
    }

    pub(crate) fn leaves_room(&self, id: Id, need: Need) -> bool {
        self.forecasts.leave_room(id, need, self.main_size())
    }

    /// How much of the main pool others must give up for `need`.
    pub(crate) fn shortfall(&self, id: Id, need: Need) -> usize {
        (self.in_main() - self.entries[id].held.main + need.total).saturating_sub(self.main_size())
    }

    /// The call keeps at most what `need` says, and that is its forecast from now on.
    pub(crate) fn shrink(&mut self, id: Id, need: Need) {
        let held = self.entries[id].held;
        let (small, main) = (held.small.min(need.total), held.main.min(need.total));
        self.hold(id, Usage { small, main });
        self.forecasts
            .set(id, main, need.later.filter(|_| main > 0));
    }

    fn in_main(&self) -> usize {
        self.held.main + self.queued_in_main()
    }

    fn hold(&mut self, id: Id, new: Usage) {
        let entry = &mut self.entries[id];
        let old = std::mem::replace(&mut entry.held, new);
        entry.peak = entry.peak.max(new.main);
        let by_caller = self.by_caller.entry(entry.caller).or_default();
        for sum in [&mut self.held, &mut *by_caller] {
            sum.small = sum.small + new.small - old.small;
            sum.main = sum.main + new.main - old.main;
        }
        if *by_caller == Usage::default() {
            self.by_caller.remove(&entry.caller);
        }
    }
}
