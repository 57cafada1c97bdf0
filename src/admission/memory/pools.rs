//! Who holds which memory, and whether a need fits.
//!
//! Small calls have a sixteenth of the budget as a pool of their own, with no queue.
//! The rest is the main pool. A call holds its memory wholly in one of the two.

use std::collections::BTreeMap;

use slab::Slab;

use crate::admission::call::Caller;

/// A call is small if it holds no more than this, or no more than a thousandth of the budget.
const SMALL_CALL_BYTES: usize = 1 << 20;
/// A call that holds no more than this has a reply too short to wait for its reader.
const TINY_CALL_BYTES: usize = 32 << 10;

/// Names a call's account.
pub(super) type Id = usize;

#[derive(Clone, Copy)]
pub(super) struct Need {
    /// All that the call is to hold.
    pub(super) total: usize,
    /// What it may ask for next, if anything. While another call may ask for more too, that must
    /// be free as well, though it is not taken. So the call that was let in last can finish, and
    /// then the one before it.
    pub(super) later: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Held {
    pub(super) small: usize,
    pub(super) main: usize,
}

pub(super) struct Holding {
    pub(super) caller: Caller,
    pub(super) held: Held,
    /// The pieces of its reply that lie in the transport. They may outlive the call.
    pub(super) queued: usize,
    /// Whether it is in the main pool, and has said that it may ask for more.
    pub(super) may_grow: bool,
}

pub(super) struct Pools {
    limit: usize,
    holdings: Slab<Holding>,
    by_caller: BTreeMap<Caller, Held>,
    held: Held,
    queued: usize,
    may_grow: usize,
}

pub(super) fn main_size(limit: usize) -> usize {
    limit - limit / 16
}

impl Pools {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            holdings: Slab::new(),
            by_caller: BTreeMap::new(),
            held: Held::default(),
            queued: 0,
            may_grow: 0,
        }
    }

    pub(super) fn open(&mut self, caller: Caller) -> Id {
        self.holdings.insert(Holding {
            caller,
            held: Held::default(),
            queued: 0,
            may_grow: false,
        })
    }

    pub(super) fn close(&mut self, id: Id) {
        self.holdings.remove(id);
    }

    pub(super) fn holding(&self, id: Id) -> &Holding {
        &self.holdings[id]
    }

    /// By all calls of the caller that made this one.
    pub(super) fn held_by_caller_of(&self, id: Id) -> Held {
        let held = self.by_caller.get(&self.holdings[id].caller);
        held.copied().unwrap_or_default()
    }

    pub(super) fn used(&self) -> usize {
        self.held.small + self.held.main
    }

    pub(super) fn queued(&self) -> usize {
        self.queued
    }

    /// How many calls may ask for more.
    pub(super) fn may_grow(&self) -> usize {
        self.may_grow
    }

    /// Queued pieces may take a sixteenth beside the budget. Any more comes out of the main pool.
    pub(super) fn queued_in_main(&self) -> usize {
        self.queued.saturating_sub(self.limit / 16)
    }

    pub(super) fn set_queued(&mut self, id: Id, bytes: usize) {
        self.queued = self.queued + bytes - self.holdings[id].queued;
        self.holdings[id].queued = bytes;
    }

    /// A caller may hold no more of the small pool than it leaves free, so that a newcomer finds room.
    ///
    /// Only tiny calls get its last quarter, since stalled readers stay. Only they get any of it
    /// while queued pieces overdraw the main pool, since other calls would add to those.
    pub(super) fn take_small(&mut self, id: Id, total: usize) -> bool {
        let Held { small, main } = self.holdings[id].held;
        if main > 0 || total > SMALL_CALL_BYTES.max(self.limit / 1024) {
            return false;
        }
        let size = match total {
            ..=TINY_CALL_BYTES => self.limit / 16,
            _ if self.in_main() > main_size(self.limit) => 0,
            _ => self.limit / 16 / 4 * 3,
        };
        let fits = self.held_by_caller_of(id).small + self.held.small + 2 * (total - small) <= size;
        if fits {
            self.hold(id, Held { small: total, main });
        }
        fits
    }

    /// From the small pool if it can, or else from the main one.
    pub(super) fn take(&mut self, id: Id, need: Need) -> bool {
        if self.take_small(id, need.total) {
            return true;
        }
        let fits = self.shortfall(id, need) == 0;
        if fits {
            let main = need.total;
            self.hold(id, Held { small: 0, main });
            self.set_may_grow(id, need.later.is_some());
        }
        fits
    }

    /// How much of the main pool others must give up for `need`.
    pub(super) fn shortfall(&self, id: Id, need: Need) -> usize {
        self.shortfall_beside(self.in_main(), id, need)
    }

    /// The same, if only `held` were held, the call's own part included.
    pub(super) fn shortfall_beside(&self, held: usize, id: Id, need: Need) -> usize {
        let holding = &self.holdings[id];
        let others_may_grow = self.may_grow > usize::from(holding.may_grow);
        let wanted = need.total + need.later.filter(|_| others_may_grow).unwrap_or(0);
        (held - holding.held.main + wanted).saturating_sub(main_size(self.limit))
    }

    pub(super) fn shrink(&mut self, id: Id, bytes: usize) {
        let held = self.holdings[id].held;
        let (small, main) = (held.small.min(bytes), held.main.min(bytes));
        self.hold(id, Held { small, main });
        if main == 0 {
            self.set_may_grow(id, false);
        }
    }

    fn in_main(&self) -> usize {
        self.held.main + self.queued_in_main()
    }

    fn set_may_grow(&mut self, id: Id, may_grow: bool) {
        let before = std::mem::replace(&mut self.holdings[id].may_grow, may_grow);
        self.may_grow = self.may_grow + usize::from(may_grow) - usize::from(before);
    }

    fn hold(&mut self, id: Id, new: Held) {
        let holding = &mut self.holdings[id];
        let old = std::mem::replace(&mut holding.held, new);
        let by_caller = self.by_caller.entry(holding.caller).or_default();
        for sum in [&mut self.held, &mut *by_caller] {
            sum.small = sum.small + new.small - old.small;
            sum.main = sum.main + new.main - old.main;
        }
        if *by_caller == Held::default() {
            self.by_caller.remove(&holding.caller);
        }
    }
}
