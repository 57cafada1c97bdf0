//! The lanes in which work runs, and their compute slots.

use std::num::NonZero;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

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
    pub(super) const ALL: [Self; 3] = [Self::Inline, Self::Medium, Self::Large];

    pub(super) fn for_steps(steps: usize) -> Self {
        match steps {
            0..=200_000 => Self::Inline,
            200_001..=20_000_000 => Self::Medium,
            _ => Self::Large,
        }
    }

    /// The smallest lane that may read a message of `len` bytes.
    pub(super) fn for_bytes(len: usize) -> Self {
        let fitting = Self::ALL.into_iter().find(|lane| len <= lane.max_bytes());
        fitting.unwrap_or(Self::Large)
    }

    pub(super) fn max_bytes(self) -> usize {
        match self {
            Self::Inline => 16 << 10,
            // Takes in the parts of an upload, which are about 1 MiB.
            Self::Medium => 2 << 20,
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

    /// Waits for a slot, unless the lane needs none.
    pub(super) async fn acquire(&self, lane: Lane) -> Option<OwnedSemaphorePermit> {
        let slots = match lane {
            Lane::Inline => return None,
            Lane::Medium => &self.medium,
            Lane::Large => &self.large,
        };
        let permit = Arc::clone(slots).acquire_owned().await;
        Some(permit.expect("the slots are never closed"))
    }

    /// Whether one job alone runs, beside an idle core.
    pub(super) fn have_spare_core(&self) -> bool {
        let free = self.medium.available_permits() + self.large.available_permits();
        self.cores > 1 && 2 * self.cores - free == 1
    }
}
