//! Compute slots. Each lane off the async threads has one for each core, and callers take turns at them.

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::oneshot;

use super::{Caller, lanes::Lane, lock, turns::Turns, waits::Waits};

pub(super) struct Slots {
    pub(super) waits: Waits,
    cores: usize,
    medium: Mutex<Queue>,
    large: Mutex<Queue>,
}

#[derive(Default)]
struct Queue {
    taken: usize,
    tickets: u64,
    waiting: Turns<(u64, oneshot::Sender<()>)>,
}

/// A slot, or a place in the queue for one. Either is given up when dropped.
pub(super) struct Slot {
    pub(super) lane: Lane,
    slots: Arc<Slots>,
    caller: Caller,
    ticket: u64,
}

impl Slots {
    pub(super) fn new(max_wait: Duration) -> Self {
        Self {
            waits: Waits::new("compute slot", max_wait),
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            medium: Mutex::default(),
            large: Mutex::default(),
        }
    }

    /// The slot may be used once the signal has come, or at once if there is none.
    pub(super) fn request(
        self: &Arc<Self>,
        lane: Lane,
        caller: Caller,
    ) -> (Slot, Option<oneshot::Receiver<()>>) {
        let mut queue = self.queue(lane);
        queue.tickets += 1;
        let slot = Slot {
            lane,
            slots: Arc::clone(self),
            caller,
            ticket: queue.tickets,
        };
        if queue.taken < self.cores {
            queue.taken += 1;
            return (slot, None);
        }
        let (grant, granted) = oneshot::channel();
        queue.waiting.push(caller, (slot.ticket, grant));
        (slot, Some(granted))
    }

    /// Whether one job alone runs, beside an idle core.
    pub(super) fn have_spare_core(&self) -> bool {
        let taken = |lane| self.queue(lane).taken;
        self.cores > 1 && taken(Lane::Medium) + taken(Lane::Large) == 1
    }

    fn queue(&self, lane: Lane) -> MutexGuard<'_, Queue> {
        match lane {
            Lane::Large => lock(&self.large),
            _ => lock(&self.medium),
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut queue = self.slots.queue(self.lane);
        let is_ours = |&(ticket, _): &(u64, _)| ticket == self.ticket;
        if queue.waiting.remove(self.caller, is_ours).is_none() {
            match queue.waiting.pop() {
                // Should that call be on its way out, it passes the slot on in turn.
                Some((_, grant)) => _ = grant.send(()),
                None => queue.taken -= 1,
            }
        }
    }
}
