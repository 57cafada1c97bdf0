//! Where a call's work runs, and the permits that go with it.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::budget::{Reservation, SHORT_WAIT};
use super::turns;
use crate::api::{Checkpoint, Error};

/// Work queues only behind work of its own size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lane {
    /// A fraction of a millisecond, on the async thread.
    Inline,
    /// Up to tens of milliseconds.
    Medium,
    Large,
}

impl Lane {
    pub(super) fn for_steps(steps: usize) -> Self {
        match steps {
            0..=200_000 => Self::Inline,
            200_001..=20_000_000 => Self::Medium,
            _ => Self::Large,
        }
    }

    /// The lanes that may read a message of `len` bytes, from the smallest.
    pub(super) fn for_bytes(len: usize) -> impl Iterator<Item = Self> {
        let lanes = [Self::Inline, Self::Medium, Self::Large].into_iter();
        lanes.filter(move |lane| len <= lane.max_bytes())
    }

    pub(super) fn max_bytes(self) -> usize {
        match self {
            Self::Inline => 16 << 10,
            Self::Medium => 1 << 20,
            Self::Large => usize::MAX,
        }
    }
}

/// Each lane off the async threads runs as many jobs at once as there are cores.
pub(super) struct Slots {
    cores: usize,
    medium: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Slots {
    pub(super) fn new() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            cores,
            medium: Arc::new(Semaphore::new(cores)),
            large: Arc::new(Semaphore::new(cores)),
        }
    }
}

/// The memory that a call holds, and its compute slot if it has one.
pub(super) struct Job {
    memory: Reservation,
    slots: Arc<Slots>,
    slot: Option<(Lane, OwnedSemaphorePermit)>,
}

impl Job {
    pub(super) fn new(memory: Reservation, slots: Arc<Slots>) -> Self {
        Self {
            memory,
            slots,
            slot: None,
        }
    }

    pub(super) fn lane(&self) -> Lane {
        self.slot.as_ref().map_or(Lane::Inline, |&(lane, _)| lane)
    }

    /// Whether this job is large, and the only one running. A second thread
    /// then delays nobody, and it takes no slot from those who come later.
    pub(super) fn has_spare_core(&self) -> bool {
        let Slots {
            cores,
            medium,
            large,
        } = &*self.slots;
        let running = 2 * cores - medium.available_permits() - large.available_permits();
        self.lane() == Lane::Large && running == 1 && *cores > 1
    }

    /// Reserves more memory. No slot is held while waiting: those who could free memory need it.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Error> {
        if !self.memory.try_grow(more)? {
            self.slot = None;
            self.memory.grow(more).await?;
        }
        Ok(())
    }

    /// Moves to `lane`, or gives up after a short wait.
    pub(super) async fn admit(&mut self, lane: Lane) -> Result<(), Error> {
        let entered = tokio::time::timeout(SHORT_WAIT, self.enter(lane)).await;
        entered.map_err(|_| Error::Overloaded("compute slot"))
    }

    /// Moves to `lane`, however long that takes.
    pub(super) async fn enter(&mut self, lane: Lane) {
        if lane == self.lane() {
            return;
        }
        self.slot = None;
        let slots = match lane {
            Lane::Inline => return,
            Lane::Medium => &self.slots.medium,
            Lane::Large => &self.slots.large,
        };
        let permit = Arc::clone(slots).acquire_owned().await;
        self.slot = Some((lane, permit.expect("the slots are never closed")));
    }

    /// Runs `work` in the current lane. Dropping the future makes the
    /// checkpoint fail. The job travels with the work, so its permits are held
    /// until the work has really stopped.
    pub(super) async fn run<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Reservation, Checkpoint) -> Result<T, Error> + Send + 'static,
    ) -> Result<(T, Self), Error> {
        if self.slot.is_none() {
            return Ok((work(&mut self.memory, &|| Ok(()))?, self));
        }
        let caller = Arc::new(());
        let watch = Arc::downgrade(&caller);
        let checkpoint = move || {
            turns::give_way();
            match watch.strong_count() {
                0 => Err(Error::Cancelled),
                _ => Ok(()),
            }
        };
        let task =
            tokio::task::spawn_blocking(move || Ok((work(&mut self.memory, &checkpoint)?, self)));
        task.await
            .map_err(|error| Error::Fault(error.to_string()))?
    }

    /// Gives up the slot, and all memory beyond `bytes`.
    pub(super) fn settle(&mut self, bytes: usize) {
        self.slot = None;
        self.memory.shrink_to(bytes);
    }
}
