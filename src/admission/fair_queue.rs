//! A queue that shares a resource equally among callers, by the size of their calls.
//!
//! The clock tells how much each waiting caller has been due so far. A call's place is the time
//! by which its caller will have been due this call, after those that it already has waiting. So
//! a small call passes large ones, and each pass moves the clock towards their places.

use std::collections::BTreeMap;

use super::Caller;

/// A time on the clock, and a ticket that breaks ties.
pub(super) type Place = (u64, u64);

pub(super) struct FairQueue<T> {
    /// Larger calls count as this size, which bounds how many can pass them.
    max_size: usize,
    clock: u64,
    tickets: u64,
    calls: BTreeMap<Place, (Caller, T)>,
    counts: BTreeMap<Caller, u64>,
}

impl<T> FairQueue<T> {
    pub(super) fn new(max_size: usize) -> Self {
        Self {
            max_size,
            clock: 0,
            tickets: 0,
            calls: BTreeMap::new(),
            counts: BTreeMap::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    /// From the front.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Place, &T)> {
        self.calls.iter().map(|(&place, (_, call))| (place, call))
    }

    pub(super) fn push(&mut self, caller: Caller, size: usize, call: T) -> Place {
        let count = self.counts.entry(caller).or_default();
        *count += 1;
        self.tickets += 1;
        let due = self.clock + *count * size.min(self.max_size) as u64;
        self.calls.insert((due, self.tickets), (caller, call));
        (due, self.tickets)
    }

    /// Removes a call that is given `size` of the resource.
    pub(super) fn serve(&mut self, place: Place, size: usize) -> T {
        self.clock += size.min(self.max_size).div_ceil(self.counts.len()) as u64;
        self.remove(place).expect("the call is waiting")
    }

    pub(super) fn remove(&mut self, place: Place) -> Option<T> {
        let (caller, call) = self.calls.remove(&place)?;
        if let Some(count @ 2..) = self.counts.remove(&caller) {
            self.counts.insert(caller, count - 1);
        }
        Some(call)
    }

    /// Removes the last call of the caller whose calls weigh most.
    pub(super) fn pop_heaviest(&mut self, weight: impl Fn(&T) -> usize) -> Option<T> {
        let mut totals = BTreeMap::<Caller, (usize, Place)>::new();
        for (&place, (caller, call)) in &self.calls {
            let total = totals.entry(*caller).or_default();
            *total = (total.0 + weight(call), place);
        }
        self.remove(totals.into_values().max()?.1)
    }
}
