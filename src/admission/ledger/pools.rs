//! Who holds which memory, and whether a need fits.
//!
//! A sixteenth of the budget is a pool for small calls, and the rest is the main pool. A call holds
//! its memory wholly in one of the two.

use std::collections::{BTreeMap, BTreeSet};

use slab::Slab;

use crate::admission::Caller;

/// A call is small if the small pool has this many times its need free.
const SMALL_SHARE: usize = 16;

/// Names a call's account.
pub(crate) type Id = usize;

/// What a call needs memory for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// To read, inflate and transcode its request. It will ask for its work next.
    Upload,
    /// For a further part of a Solve.
    Growth,
    /// It will ask for no more.
    Work,
}

#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// All that the call is to hold.
    pub(crate) total: usize,
    pub(crate) stage: Stage,
}

/// The state of one account.
pub(crate) struct Entry {
    pub(crate) caller: Caller,
    pub(crate) small: usize,
    pub(crate) main: usize,
    /// The pieces of its reply that lie in the transport. They may outlive the call.
    pub(crate) queued: usize,
}

#[derive(Default)]
pub(crate) struct Pools {
    budget: usize,
    entries: Slab<Entry>,
    small: usize,
    small_by_caller: BTreeMap<Caller, usize>,
    main: usize,
    pub(crate) queued: usize,
    /// What each upload holds of the main pool, unless it has been on loan since it last asked.
    uploads: BTreeSet<(usize, Id)>,
    uploading: usize,
}

pub(crate) fn main_size(budget: usize) -> usize {
    budget - budget / 16
}

impl Pools {
    pub(crate) fn new(budget: usize) -> Self {
        Self {
            budget,
            ..Self::default()
        }
    }

    pub(crate) fn open(&mut self, caller: Caller) -> Id {
        self.entries.insert(Entry {
            caller,
            small: 0,
            main: 0,
            queued: 0,
        })
    }

    pub(super) fn close(&mut self, id: Id) {
        self.entries.remove(id);
    }

    pub(crate) fn entry(&self, id: Id) -> &Entry {
        &self.entries[id]
    }

    pub(crate) fn used(&self) -> usize {
        self.small + self.main
    }

    pub(super) fn main_size(&self) -> usize {
        main_size(self.budget)
    }

    /// Queued pieces may take a sixteenth beside the budget. Any more comes out of the main pool.
    pub(super) fn overdraft(&self) -> usize {
        self.queued.saturating_sub(self.budget / 16)
    }

    pub(super) fn set_queued(&mut self, id: Id, bytes: usize) {
        self.queued = self.queued + bytes - self.entries[id].queued;
        self.entries[id].queued = bytes;
    }

    /// So the pool always has room for smaller calls. A caller's own count double, so that it leaves room for others.
    pub(super) fn is_small(&self, id: Id, need: Need) -> bool {
        let entry = &self.entries[id];
        let own = self.small_by_caller.get(&entry.caller).unwrap_or(&0);
        let others = self.small + own - 2 * entry.small;
        let main = self.main_size().max(self.main + self.overdraft());
        entry.main == 0 && main + others + SMALL_SHARE * need.total <= self.budget
    }

    /// Uploads share an eighth of the budget, which leaves the rest for their work. The
    /// largest does not count, so one can always go on, and may be of any size.
    pub(super) fn is_allowed(&self, id: Id, need: Need) -> bool {
        let held = self.entries[id].main;
        let own = self.uploads.get(&(held, id)).map_or(0, |it| it.0);
        let largest = (self.uploads.iter().rfind(|it| it.1 != id)).map_or(0, |it| it.0);
        let counted = self.uploading - own + need.total - need.total.max(largest);
        need.stage != Stage::Upload || counted <= self.budget / 8
    }

    /// How much of the main pool others must give up for `need`.
    pub(super) fn shortfall(&self, id: Id, need: Need) -> usize {
        let others = self.main + self.overdraft() - self.entries[id].main;
        (others + need.total).saturating_sub(self.main_size())
    }

    /// From the small pool if it can, or else from the main one.
    pub(super) fn take(&mut self, id: Id, need: Need) -> bool {
        if self.is_small(id, need) {
            self.hold(id, need.total, 0, need.stage);
        } else if self.shortfall(id, need) == 0 && self.is_allowed(id, need) {
            self.hold(id, 0, need.total, need.stage);
        } else {
            return false;
        }
        true
    }

    /// The call keeps at most `total`. It stays among the uploads only at that stage.
    pub(super) fn keep(&mut self, id: Id, total: usize, stage: Stage) {
        let Entry { small, main, .. } = self.entries[id];
        let is_counted = self.uploads.contains(&(main, id));
        let stage = if is_counted { stage } else { Stage::Work };
        self.hold(id, small.min(total), main.min(total), stage);
    }

    fn hold(&mut self, id: Id, small: usize, main: usize, stage: Stage) {
        let entry = &mut self.entries[id];
        if self.uploads.remove(&(entry.main, id)) {
            self.uploading -= entry.main;
        }
        if stage == Stage::Upload && main > 0 {
            self.uploads.insert((main, id));
            self.uploading += main;
        }
        let own = self.small_by_caller.entry(entry.caller).or_default();
        *own = *own + small - entry.small;
        if *own == 0 {
            self.small_by_caller.remove(&entry.caller);
        }
        self.small = self.small + small - entry.small;
        self.main = self.main + main - entry.main;
        (entry.small, entry.main) = (small, main);
    }
}
