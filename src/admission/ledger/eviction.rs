//! Takes memory from calls whose clients keep them waiting, once another call needs it.
//!
//! Such a call is a candidate for eviction until its client moves.

use std::collections::BTreeMap;

use tokio::{sync::oneshot, time::Instant};

use super::need::Id;
use super::pools::{Pools, Usage};

/// How a candidate's client sends or reads.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// The client makes no progress. Anyone may have the memory.
    Stalled,
    /// It makes some. The memory is only for a caller that holds less than this one does beside it.
    Slow,
}

/// Candidates are evicted in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Candidate {
    /// Only the queued end of a reply is left. Freeing that costs a whole connection.
    pub(crate) has_ended: bool,
    pub(crate) stalled_since: Instant,
    pub(crate) id: Id,
}

#[derive(Default)]
pub(super) struct Candidates {
    listed: BTreeMap<Candidate, (Pace, oneshot::Sender<()>)>,
    /// Evicted, but their memory is not back yet.
    leaving: Vec<Id>,
}

impl Candidates {
    pub(super) fn add(&mut self, candidate: Candidate, pace: Pace) -> oneshot::Receiver<()> {
        let (evict, evicted) = oneshot::channel();
        self.listed.insert(candidate, (pace, evict));
        evicted
    }

    /// Tells whether it had not been evicted yet.
    pub(super) fn remove(&mut self, candidate: Candidate) -> bool {
        self.listed.remove(&candidate).is_some()
    }

    /// Tells whether it was one.
    pub(super) fn forget_leaver(&mut self, id: Id) -> bool {
        let place = self.leaving.iter().position(|&leaver| leaver == id);
        place.map(|place| self.leaving.swap_remove(place)).is_some()
    }

    /// Works towards `wanted` bytes of the main pool for `waiter`.
    pub(super) fn evict_for_bytes(&mut self, pools: &Pools, waiter: Id, wanted: usize) {
        let victims = self.enough_for(pools, waiter, wanted);
        self.evict(victims.unwrap_or_else(|| self.in_the_way(pools)));
    }

    /// Works towards the room that `waiter` must leave. Each call with a forecast changes that, so one goes at a time.
    pub(super) fn evict_for_room(&mut self, pools: &Pools, waiter: Id) {
        if self.leaving.is_empty() {
            let victim = self
                .eligible(pools, waiter)
                .find(|it| pools.forecasts.of(it.id).is_some());
            self.evict(victim);
        }
    }

    fn eligible(&self, pools: &Pools, waiter: Id) -> impl Iterator<Item = Candidate> {
        let holds_more = move |id| {
            let beside = pools.held_by_caller_of(id).main - pools.entry(id).held.main;
            beside > pools.held_by_caller_of(waiter).main
        };
        (self.listed.iter())
            .filter(move |(candidate, (pace, _))| {
                *pace == Pace::Stalled || holds_more(candidate.id)
            })
            .map(|(&candidate, _)| candidate)
    }

    fn evict(&mut self, victims: impl IntoIterator<Item = Candidate>) {
        for candidate in victims {
            // One of these can change what the next is worth, so they go one at a time.
            let is_costly = candidate.has_ended || self.listed[&candidate].0 == Pace::Slow;
            if (!is_costly || self.leaving.is_empty())
                && let Some((_, evict)) = self.listed.remove(&candidate)
            {
                self.leaving.push(candidate.id);
                _ = evict.send(());
            }
        }
    }

    /// The first candidates that free `wanted` bytes, less those that turn out not to be needed.
    fn enough_for(&self, pools: &Pools, waiter: Id, wanted: usize) -> Option<Vec<Candidate>> {
        let mut queued_in_main = pools.queued_in_main();
        let mut gain = |id| {
            let entry = pools.entry(id);
            if entry.held != Usage::default() {
                return entry.held.main;
            }
            let gain = entry.queued.min(queued_in_main);
            queued_in_main -= gain;
            gain
        };
        let mut freed: usize = self.leaving.iter().map(|&id| gain(id)).sum();
        let mut eligible = self.eligible(pools, waiter);
        let mut chosen = Vec::new();
        while freed < wanted {
            let candidate = eligible.next()?;
            let bytes = gain(candidate.id);
            freed += bytes;
            chosen.push((candidate, bytes));
        }
        let mut needed = Vec::new();
        for (candidate, bytes) in chosen.into_iter().rev() {
            match freed - bytes >= wanted {
                true => freed -= bytes,
                false => needed.push(candidate),
            }
        }
        needed.reverse();
        Some(needed)
    }

    /// Stalled calls that take more from a waiting one than they hold, by queued
    /// pieces. Those can go only once the call has.
    fn in_the_way(&self, pools: &Pools) -> Vec<Candidate> {
        let is_in_the_way = |candidate: &Candidate| {
            let entry = pools.entry(candidate.id);
            !candidate.has_ended && entry.queued.min(pools.queued_in_main()) > 0
        };
        let stalled = (self.listed.iter()).filter(|(_, (pace, _))| *pace == Pace::Stalled);
        stalled
            .map(|(&candidate, _)| candidate)
            .filter(is_in_the_way)
            .collect()
    }
}
