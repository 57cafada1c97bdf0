//! Compute slots. Each lane off the async threads has one for each core, and a fair queue.

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::oneshot;

use super::fair_queue::{FairQueue, Place};
use super::{Caller, lanes::Lane, lock, waits::Waits};

/// All longer work has the same place in the queue.
const LONG_STEPS: usize = 10 * Lane::Medium.max_steps();

pub(super) struct Slots {
    pub(super) waits: Waits,
    cores: usize,
    /// For medium work, and for large.
    queues: [Mutex<Queue>; 2],
}

struct Queue {
    taken: usize,
    waiting: FairQueue<(usize, oneshot::Sender<()>)>,
}

/// A slot for work of so many steps, or a place in the queue for one. Either is given up when dropped.
pub(super) struct Slot {
    pub(super) steps: usize,
    slots: Arc<Slots>,
    place: Option<Place>,
}

impl Slots {
    pub(super) fn new(max_wait: Duration) -> Self {
        let waiting = || FairQueue::new(LONG_STEPS);
        Self {
            waits: Waits::new("compute slot", max_wait),
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            queues: [waiting(), waiting()].map(|waiting| Mutex::new(Queue { taken: 0, waiting })),
        }
    }

    /// The slot may be used once the signal has come, or at once if there is none.
    pub(super) fn request(
        self: &Arc<Self>,
        steps: usize,
        caller: Caller,
    ) -> (Slot, Option<oneshot::Receiver<()>>) {
        let (mut queue, slots) = (self.queue(steps), Arc::clone(self));
        let (grant, granted) = (queue.taken == self.cores).then(oneshot::channel).unzip();
        let place = grant.map(|grant| queue.waiting.push(caller, steps, (steps, grant)));
        queue.taken += usize::from(place.is_none());
        let slot = Slot {
            steps,
            slots,
            place,
        };
        (slot, granted)
    }

    /// Whether one job alone runs, beside an idle core.
    pub(super) fn have_spare_core(&self) -> bool {
        self.cores > 1 && self.queues.iter().map(|it| lock(it).taken).sum::<usize>() == 1
    }

    fn queue(&self, steps: usize) -> MutexGuard<'_, Queue> {
        lock(&self.queues[usize::from(Lane::for_steps(steps) == Lane::Large)])
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut queue = self.slots.queue(self.steps);
        if self.place.and_then(|it| queue.waiting.remove(it)).is_none() {
            let next = queue.waiting.iter().next().map(|(place, it)| (place, it.0));
            match next {
                // Should that call be on its way out, it passes the slot on in turn.
                Some((place, steps)) => _ = queue.waiting.serve(place, steps).1.send(()),
                None => queue.taken -= 1,
            }
        }
    }
}
