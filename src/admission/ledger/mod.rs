//! Decides who gets memory next. [`pools`] tells whether a need fits, and [`eviction`] who must leave for it.
//!
//! Calls that already hold a part of the main pool go first, as soon as they fit, since they
//! free that part by finishing. The others go strictly by their callers' turns, so that smaller
//! calls cannot starve a large one.

mod eviction;
mod pools;
#[cfg(test)]
mod tests;

use tokio::sync::oneshot;

pub(super) use self::eviction::{Candidate, Pace};
pub(super) use self::pools::{Id, Need, Usage, main_size};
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
            starting: Turns::new(),
            unread: 0,
            max_unread: WAITING_ROOM_BYTES.max(budget / 16),
        }
    }

    /// Meets a need at once, unless it is another's turn.
    pub(super) fn take_in_turn(&mut self, id: Id, need: Need) -> bool {
        let nobody_waits = self.growing.is_empty() && self.starting.first().is_none();
        match nobody_waits || self.pools.entry(id).held.main > 0 {
            true => self.take(id, need),
            false => self.pools.take_small(id, need.total),
        }
    }

    pub(super) fn take(&mut self, id: Id, need: Need) -> bool {
        let may_grow = self.pools.may_grow();
        let is_met = self.pools.take(id, need);
        if self.pools.may_grow() < may_grow {
            // A waiting call may need no room for later now.
            self.settle();
        }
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

    pub(super) fn shrink(&mut self, id: Id, bytes: usize) {
        let was_in_main = self.pools.entry(id).held.main > 0;
        self.pools.shrink(id, bytes);
        let has_left = bytes == 0 && self.candidates.forget_leaver(id);
        if was_in_main || has_left {
            self.settle();
        } else {
            self.grant_small();
        }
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
        self.grant_small();
        while self.grant_next() || self.break_deadlock() {}
        let shortfall = |waiter: &&Waiter| self.pools.shortfall(waiter.id, waiter.need);
        let closest = self.growing.iter().min_by_key(shortfall);
        if let Some(next) = closest.or(self.starting.first()) {
            self.candidates
                .evict(&self.pools, next.id, shortfall(&next));
        }
    }

    /// Small calls wait here only for want of room in their own pool.
    fn grant_small(&mut self) {
        while let Some(waiter) =
            (self.starting).pop_first_that(|it| self.pools.take_small(it.id, it.need.total))
        {
            self.unread -= waiter.unread;
            _ = waiter.grant.send(());
        }
    }

    fn grant_next(&mut self) -> bool {
        let fits = |waiter: &Waiter| self.pools.shortfall(waiter.id, waiter.need) == 0;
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

    /// Calls whose needs were not foreseen can each wait for what the others hold. One at a time
    /// then does without room for later. If that is not enough, the one that loses least is refused.
    fn break_deadlock(&mut self) -> bool {
        let entry = |waiter: &Waiter| self.pools.entry(waiter.id);
        let held = self.growing.iter().map(|it| entry(it).held.main).sum();
        let is_stuck = |it: &Waiter| self.pools.shortfall_beside(held, it.id, it.need) > 0;
        let least = (0..self.growing.len()).min_by_key(|&i| entry(&self.growing[i]).held.main);
        let Some(least) = least.filter(|_| self.growing.iter().all(is_stuck)) else {
            return false;
        };
        let may_grow = self.growing.iter().filter(|it| entry(it).may_grow).count();
        let wants_room = |it: &&mut Waiter| it.need.later.is_some_and(|later| later > 0);
        match self.growing.iter_mut().find(wants_room) {
            Some(_) if self.pools.may_grow() > may_grow => return false,
            Some(waiter) => waiter.need.later = Some(0),
            None => drop(self.growing.remove(least)),
        }
        true
    }
}
