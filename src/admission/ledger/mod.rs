//! Decides who gets memory next. [`pools`] and [`forecasts`] tell whether a need fits, and [`eviction`]
//! who must leave for it. Every change ends in [`Ledger::settle`], which is all that wakes a waiting call.
//!
//! Calls that already hold a part of the main pool go first, as soon as they fit, since they
//! free that part by finishing. The others go strictly by their callers' turns, so that smaller
//! calls cannot starve a large one.

mod eviction;
mod forecasts;
mod need;
mod pools;
#[cfg(test)]
mod property;
#[cfg(test)]
mod tests;

use tokio::sync::oneshot;

pub(super) use self::eviction::{Candidate, Pace};
pub(super) use self::need::{Id, Need};
pub(super) use self::pools::{Usage, main_size};
use self::{eviction::Candidates, pools::Pools};
use super::turns::Turns;

/// The unread uploads of waiting calls may take this much beside the budget,
/// or a sixteenth of it if that is more.
const WAITING_ROOM_BYTES: usize = 32 << 20;

pub(super) struct Ledger {
    pub(super) pools: Pools,
    candidates: Candidates,
    growing: Vec<Waiter>,
    starting: Turns<Waiter>,
    unread: usize,
    max_unread: usize,
}

struct Waiter {
    id: Id,
    need: Need,
    unread: usize,
    /// Dropping it refuses the call.
    grant: oneshot::Sender<()>,
}

impl Ledger {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            pools: Pools::new(budget),
            candidates: Candidates::default(),
            growing: Vec::new(),
            starting: Turns::default(),
            unread: 0,
            max_unread: WAITING_ROOM_BYTES.max(budget / 16),
        }
    }

    pub(super) fn has_waiters(&self) -> bool {
        !self.growing.is_empty() || self.starting.first().is_some()
    }

    /// Meets a need at once, unless it is another's turn.
    pub(super) fn take_in_turn(&mut self, id: Id, need: Need) -> bool {
        match !self.has_waiters() || self.pools.entry(id).held.main > 0 {
            true => self.take(id, need),
            false => self.pools.take_small(id, need.total),
        }
    }

    /// Even this can help others: the call may leave the small pool, or drop its forecast.
    pub(super) fn take(&mut self, id: Id, need: Need) -> bool {
        let is_met = self.pools.take(id, need);
        self.settle();
        is_met
    }

    /// Queues a need. The transport holds `unread` bytes for the call meanwhile.
    pub(super) fn wait(&mut self, id: Id, need: Need, unread: usize) -> oneshot::Receiver<()> {
        let (grant, granted) = oneshot::channel();
        let waiter = Waiter {
            id,
            need,
            unread,
            grant,
        };
        let entry = self.pools.entry(id);
        if entry.held.main > 0 {
            self.growing.push(waiter);
        } else {
            self.starting.push(entry.caller, waiter);
            self.unread += unread;
        }
        while self.unread > self.max_unread
            && let Some(refused) = self.starting.pop_heaviest(|waiter| waiter.unread)
        {
            self.unread -= refused.unread;
        }
        self.settle();
        granted
    }

    pub(super) fn stop_waiting(&mut self, id: Id) {
        self.growing.retain(|waiter| waiter.id != id);
        let caller = self.pools.entry(id).caller;
        if let Some(waiter) = self.starting.remove(caller, |waiter| waiter.id == id) {
            self.unread -= waiter.unread;
        }
        self.settle();
    }

    pub(super) fn shrink(&mut self, id: Id, need: Need) {
        self.pools.shrink(id, need);
        if need.total == 0 {
            self.candidates.forget_leaver(id);
        }
        self.settle();
    }

    pub(super) fn set_queued(&mut self, id: Id, bytes: usize) {
        let in_main = self.pools.queued_in_main();
        self.pools.set_queued(id, bytes);
        if self.pools.queued_in_main() != in_main {
            self.settle();
        }
    }

    pub(super) fn add_candidate(
        &mut self,
        candidate: Candidate,
        pace: Pace,
    ) -> oneshot::Receiver<()> {
        let evicted = self.candidates.add(candidate, pace);
        self.settle();
        evicted
    }

    /// The call goes on after all, even if it has just been evicted.
    pub(super) fn remove_candidate(&mut self, candidate: Candidate) {
        if !self.candidates.remove(candidate) {
            self.candidates.forget_leaver(candidate.id);
            self.settle();
        }
    }

    pub(super) fn close(&mut self, id: Id) {
        self.pools.close(id);
        if self.candidates.forget_leaver(id) {
            self.settle();
        }
    }

    /// Meets the needs that it can, and evicts for the next.
    fn settle(&mut self) {
        if !self.has_waiters() {
            return;
        }
        while self.grant_small() || self.grant_next() || self.break_deadlock() {}
        let pools = &self.pools;
        let first = self.starting.first().filter(|_| self.growing.is_empty());
        let next = || self.growing.iter().chain(first);
        let has_room = |it: &&Waiter| pools.leaves_room(it.id, it.need);
        let shortfalls = next()
            .filter(has_room)
            .map(|it| (pools.shortfall(it.id, it.need), it.id));
        if let Some((bytes, id)) = shortfalls.min() {
            self.candidates.evict_for_bytes(pools, id, bytes);
        }
        if let Some(waiter) = next().find(|it| !has_room(it)) {
            self.candidates.evict_for_room(pools, waiter.id);
        }
    }

    /// Small calls wait here only for want of room in their own pool, which has no turns.
    fn grant_small(&mut self) -> bool {
        let small = |it: &Waiter| self.pools.take_small(it.id, it.need.total);
        let Some(waiter) = self.starting.pop_first_that(small) else {
            return false;
        };
        self.unread -= waiter.unread;
        _ = waiter.grant.send(());
        true
    }

    fn grant_next(&mut self) -> bool {
        let fits = |waiter: &Waiter| self.pools.fits(waiter.id, waiter.need);
        let next = match self.growing.iter().position(fits) {
            Some(place) => Some(self.growing.remove(place)),
            None if self.growing.is_empty() && self.starting.first().is_some_and(fits) => {
                (self.starting.pop()).inspect(|first| self.unread -= first.unread)
            }
            None => None,
        };
        let Some(waiter) = next else { return false };
        self.pools.take(waiter.id, waiter.need);
        _ = waiter.grant.send(());
        true
    }

    /// Calls whose needs were not foreseen can each wait for what the others hold. The largest that
    /// fits then goes on without leaving room. If none fits, the one that loses least is refused.
    fn break_deadlock(&mut self) -> bool {
        let (pools, waiters) = (&self.pools, || self.growing.iter());
        let held = |it: &Waiter| pools.entry(it.id).held.main;
        let left = pools.main_size() - waiters().map(held).sum::<usize>();
        let could_have = |it: &Waiter, later| it.need.total + later <= left + held(it);
        let largest = waiters().filter_map(|it| pools.forecasts.of(it.id)).max();
        if waiters().any(|it| could_have(it, it.need.later.min(largest).unwrap_or(0))) {
            return false;
        }
        if let Some(largest) = waiters()
            .rev()
            .filter(|it| could_have(it, 0))
            .max_by_key(|it| held(it))
        {
            let is_stuck = |id| waiters().any(|it| it.id == id && !could_have(it, 0));
            let is_free = pools.forecasts.exempt.is_none_or(is_stuck);
            if is_free {
                self.pools.forecasts.exempt = Some(largest.id);
            }
            return is_free;
        }
        // One that only asks for what it has lent comes last.
        let loss = |it: &Waiter| (it.need.total <= pools.entry(it.id).peak, held(it));
        let least = (0..self.growing.len()).min_by_key(|&place| loss(&self.growing[place]));
        least.map(|place| self.growing.remove(place)).is_some()
    }
}
