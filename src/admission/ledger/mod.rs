//! Decides who gets memory next. [`pools`] tells whether a need fits, and [`loans`] who must leave
//! for it. Every change ends in [`Ledger::settle`], which is all that wakes a waiting call.

mod loans;
mod pools;
#[cfg(test)]
mod property;
#[cfg(test)]
mod tests;

use tokio::{sync::oneshot, time::Instant};

pub(crate) use self::pools::Stage;
pub(super) use self::pools::{Id, Need, main_size};
use self::{loans::Loans, pools::Pools};
use super::fair_queue::{FairQueue, Place};

/// The unread uploads of waiting calls may take this much beside the budget,
/// or a sixteenth of it if that is more.
const WAITING_ROOM_BYTES: usize = 32 << 20;

pub(super) struct Ledger {
    pub(super) pools: Pools,
    loans: Loans,
    waiting: FairQueue<Waiter>,
    max_unread: usize,
}

struct Waiter {
    id: Id,
    need: Need,
    /// The bytes that the transport holds for the call meanwhile.
    unread: usize,
    /// Dropping it refuses the call.
    grant: oneshot::Sender<()>,
}

impl Ledger {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            pools: Pools::new(budget),
            loans: Loans::default(),
            waiting: FairQueue::new(budget / 16),
            max_unread: WAITING_ROOM_BYTES.max(budget / 16),
        }
    }

    /// Meets a need at once, unless it has to queue.
    pub(super) fn take_in_turn(&mut self, id: Id, need: Need) -> bool {
        (self.waiting.is_empty() || self.held(id) > 0 || self.pools.is_small(id, need))
            && self.take(id, need)
    }

    /// Even this can help others: the call may leave the small pool, or the uploads.
    pub(super) fn take(&mut self, id: Id, need: Need) -> bool {
        let is_met = self.pools.take(id, need);
        self.settle();
        is_met
    }

    pub(super) fn wait(
        &mut self,
        id: Id,
        need: Need,
        unread: usize,
    ) -> (Place, oneshot::Receiver<()>) {
        let (caller, (grant, granted)) = (self.pools.entry(id).caller, oneshot::channel());
        let waiter = Waiter {
            id,
            need,
            unread,
            grant,
        };
        let place = (self.waiting).push(caller, need.total - self.held(id), waiter);
        self.settle();
        while self.waiting.iter().map(|it| it.1.unread).sum::<usize>() > self.max_unread {
            self.waiting.pop_heaviest(|it| it.unread);
        }
        (place, granted)
    }

    /// Every wait ends in this.
    pub(super) fn stop_waiting(&mut self, place: Place) {
        self.waiting.remove(place);
        self.settle();
    }

    pub(super) fn keep(&mut self, id: Id, total: usize, stage: Stage) {
        self.pools.keep(id, total, stage);
        if total == 0 {
            self.loans.forget_eviction(id);
        }
        self.settle();
    }

    pub(super) fn set_queued(&mut self, id: Id, bytes: usize) {
        let overdraft = self.pools.overdraft();
        self.pools.set_queued(id, bytes);
        if self.pools.overdraft() != overdraft {
            self.settle();
        }
    }

    /// The signal evicts the call. As that is now possible, its upload need hold up no others.
    pub(super) fn lend(&mut self, id: Id, since: Instant) -> oneshot::Receiver<()> {
        let evicted = self.loans.add(id, since);
        self.keep(id, usize::MAX, Stage::Work);
        evicted
    }

    /// The call goes on after all, even if it has just been evicted.
    pub(super) fn end_loan(&mut self, id: Id) {
        self.loans.remove(id);
        if self.loans.forget_eviction(id) {
            self.settle();
        }
    }

    pub(super) fn close(&mut self, id: Id) {
        self.end_loan(id);
        self.pools.close(id);
    }

    fn held(&self, id: Id) -> usize {
        self.pools.entry(id).main
    }

    /// Meets the needs that it can, and calls in a loan for the next.
    fn settle(&mut self) {
        while !self.waiting.is_empty() && (self.grant_next() || self.break_deadlock()) {}
        let shortfalls = (self.in_turn()).map(|(_, it)| self.pools.shortfall(it.id, it.need));
        if let Some(wanted) = shortfalls.min() {
            self.loans.call_in(&self.pools, wanted);
        }
    }

    /// The first in the queue, and those that already hold memory, since they free it by finishing.
    /// An upload that is not allowed yet holds back only other uploads.
    fn in_turn(&self) -> impl Iterator<Item = (Place, &Waiter)> {
        let (mut is_first, mut is_first_upload) = (true, true);
        self.waiting.iter().filter(move |(_, it)| {
            let is_allowed = self.pools.is_allowed(it.id, it.need);
            is_first_upload &= is_allowed;
            let is_next = is_first && (is_first_upload || it.need.stage != Stage::Upload);
            let is_due = is_allowed && (is_next || self.held(it.id) > 0);
            is_first &= !is_due;
            is_due
        })
    }

    fn grant_next(&mut self) -> bool {
        let pools = &self.pools;
        let small = (self.waiting.iter()).filter(|(_, it)| pools.is_small(it.id, it.need));
        let large = (self.in_turn()).filter(|(_, it)| pools.shortfall(it.id, it.need) == 0);
        let Some((place, &Waiter { id, need, .. })) = small.chain(large).next() else {
            return false;
        };
        // A call has had its turn once it holds memory.
        let size = if self.held(id) > 0 { 0 } else { need.total };
        self.pools.take(id, need);
        _ = self.waiting.serve(place, size).grant.send(());
        true
    }

    /// Solves, and calls that need nearly the whole budget, can each wait for what the others
    /// hold. The smallest Solve is then refused, or without one the smallest call.
    fn break_deadlock(&mut self) -> bool {
        let holders = || self.waiting.iter().filter(|(_, it)| self.held(it.id) > 0);
        let left = self.pools.main_size() - holders().map(|it| self.held(it.1.id)).sum::<usize>();
        let allowed = holders().filter(|(_, it)| self.pools.is_allowed(it.id, it.need));
        let least_need = allowed.map(|(_, it)| it.need.total - self.held(it.id));
        if least_need.min().is_none_or(|need| need <= left) {
            return false;
        }
        let least =
            holders().min_by_key(|(_, it)| (it.need.stage != Stage::Growth, self.held(it.id)));
        let place = least.map(|(place, _)| place);
        place.and_then(|it| self.waiting.remove(it)).is_some()
    }
}
