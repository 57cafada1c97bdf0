//! Takes memory from calls whose clients keep them waiting, once another call needs it.
//!
//! Such a call makes an offer, and retracts it when its client moves.

use std::collections::BTreeMap;

use tokio::{sync::oneshot, time::Instant};

use super::pools::{Held, Id, Pools};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    /// The client makes no progress. Anyone may have the memory.
    Stalled,
    /// It makes some. The memory is only for a caller that holds less than this one does beside it.
    Slow,
}

/// Offers are taken in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Offer {
    /// Only the queued end of a reply is left. Freeing that costs a whole connection.
    pub(super) has_ended: bool,
    pub(super) stalled_since: Instant,
    pub(super) id: Id,
}

#[derive(Default)]
pub(super) struct Offers {
    open: BTreeMap<Offer, (Fault, oneshot::Sender<()>)>,
    /// Evicted, but their memory is not back yet.
    leaving: Vec<Id>,
}

impl Offers {
    pub(super) fn add(&mut self, offer: Offer, fault: Fault) -> oneshot::Receiver<()> {
        let (evict, evicted) = oneshot::channel();
        self.open.insert(offer, (fault, evict));
        evicted
    }

    /// Tells whether it was still open.
    pub(super) fn remove(&mut self, offer: Offer) -> bool {
        self.open.remove(&offer).is_some()
    }

    /// Tells whether it was one.
    pub(super) fn forget_leaver(&mut self, id: Id) -> bool {
        let place = self.leaving.iter().position(|&leaver| leaver == id);
        place.map(|place| self.leaving.swap_remove(place)).is_some()
    }

    /// Works towards `wanted` bytes of the main pool for `waiter`.
    pub(super) fn evict(&mut self, pools: &Pools, waiter: Id, wanted: usize) {
        let victims = self.enough_for(pools, waiter, wanted);
        for offer in victims.unwrap_or_else(|| self.in_the_way(pools)) {
            // One of these can change what the next is worth, so they go one at a time.
            let is_costly = offer.has_ended || self.open[&offer].0 == Fault::Slow;
            if (!is_costly || self.leaving.is_empty())
                && let Some((_, evict)) = self.open.remove(&offer)
            {
                self.leaving.push(offer.id);
                _ = evict.send(());
            }
        }
    }

    /// The first offers that free `wanted` bytes, less those that turn out not to be needed.
    fn enough_for(&self, pools: &Pools, waiter: Id, wanted: usize) -> Option<Vec<Offer>> {
        let mut queued_in_main = pools.queued_in_main();
        let mut gain = |id| {
            let holding = pools.holding(id);
            if holding.held != Held::default() {
                return holding.held.main;
            }
            let gain = holding.queued.min(queued_in_main);
            queued_in_main -= gain;
            gain
        };
        let holds_more = |id| {
            let beside = pools.held_by_caller_of(id).main - pools.holding(id).held.main;
            beside > pools.held_by_caller_of(waiter).main
        };

        let mut freed: usize = self.leaving.iter().map(|&id| gain(id)).sum();
        let mut candidates = (self.open.iter())
            .filter(|(offer, (fault, _))| *fault == Fault::Stalled || holds_more(offer.id));
        let mut chosen = Vec::new();
        while freed < wanted {
            let (&offer, _) = candidates.next()?;
            let bytes = gain(offer.id);
            freed += bytes;
            chosen.push((offer, bytes));
        }
        let mut needed = Vec::new();
        for (offer, bytes) in chosen.into_iter().rev() {
            match freed - bytes >= wanted {
                true => freed -= bytes,
                false => needed.push(offer),
            }
        }
        needed.reverse();
        Some(needed)
    }

    /// Stalled calls that take more from a waiting one than they hold: by queued
    /// pieces, which can go only once the call has, or by the room kept for their growth.
    fn in_the_way(&self, pools: &Pools) -> Vec<Offer> {
        let is_in_the_way = |offer: &Offer| {
            let holding = pools.holding(offer.id);
            holding.may_grow || (!offer.has_ended && holding.queued.min(pools.queued_in_main()) > 0)
        };
        let stalled = (self.open.iter()).filter(|(_, (fault, _))| *fault == Fault::Stalled);
        stalled
            .map(|(&offer, _)| offer)
            .filter(is_in_the_way)
            .collect()
    }
}
