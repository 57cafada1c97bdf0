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

    pub(super) fn forget_leaver(&mut self, id: Id) {
        self.leaving.retain(|&leaver| leaver != id);
    }

    /// Frees `wanted` bytes of the main pool for `waiter`, or evicts nobody.
    pub(super) fn evict(&mut self, pools: &Pools, waiter: Id, wanted: usize) {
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
            let is_other = pools.holding(id).caller != pools.holding(waiter).caller;
            is_other && beside > pools.held_by_caller_of(waiter).main
        };

        let mut freed: usize = self.leaving.iter().map(|&id| gain(id)).sum();
        let mut candidates = (self.open.iter())
            .filter(|(offer, (fault, _))| *fault == Fault::Stalled || holds_more(offer.id));
        let mut chosen = Vec::new();
        while freed < wanted {
            let Some((&offer, _)) = candidates.next() else {
                return;
            };
            let bytes = gain(offer.id);
            freed += bytes;
            chosen.push((offer, bytes));
        }
        for (offer, bytes) in chosen.into_iter().rev() {
            if freed - bytes >= wanted {
                // The others suffice.
                freed -= bytes;
            } else if let Some((_, evict)) = self.open.remove(&offer) {
                self.leaving.push(offer.id);
                _ = evict.send(());
            }
        }
    }
}
