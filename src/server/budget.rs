//! One memory budget over everything in flight.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};

use crate::api::Error;

/// How long a call waits for memory, or for a compute slot.
pub(super) const SHORT_WAIT: Duration = Duration::from_secs(2);
/// How many calls may wait to start their upload. Each leaves a stream window
/// of data unread, outside the budget.
pub(super) const MAX_WAITING: usize = 16;
/// Calls that hold no more than this have a sixteenth of the budget to themselves.
const SMALL_CALL_BYTES: usize = 512 << 10;

pub(super) struct Budget {
    limit: usize,
    used: AtomicUsize,
    released: Notify,
    waiting_to_start: Semaphore,
    /// Has one permit, so calls that hold memory never wait on one another for more.
    waiting_to_grow: Semaphore,
}

/// A part of the budget, returned when dropped.
pub(super) struct Reservation {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            used: AtomicUsize::new(0),
            released: Notify::new(),
            waiting_to_start: Semaphore::new(MAX_WAITING),
            waiting_to_grow: Semaphore::new(1),
        }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    pub(super) fn used(&self) -> usize {
        self.used.load(SeqCst)
    }

    pub(super) async fn reserve(self: &Arc<Self>, bytes: usize) -> Result<Reservation, Error> {
        let budget = Arc::clone(self);
        let mut reservation = Reservation { budget, bytes: 0 };
        if !reservation.try_grow(bytes)? {
            reservation.wait_in(&self.waiting_to_start, bytes).await?;
        }
        Ok(reservation)
    }
}

impl Reservation {
    pub(super) const EXHAUSTED: Error = Error::Overloaded("memory");

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes `more` if it is free now. Fails if it never could be.
    pub(super) fn try_grow(&mut self, more: usize) -> Result<bool, Error> {
        let (total, mut ceiling) = (self.bytes + more, self.budget.limit);
        if total > SMALL_CALL_BYTES {
            ceiling -= ceiling / 16;
        }
        Error::check_size(total, "bytes of the memory budget", ceiling)?;
        let fit = |used| Some(used + more).filter(|&used| used <= ceiling);
        let taken = self.budget.used.fetch_update(SeqCst, SeqCst, fit).is_ok();
        if taken {
            self.bytes = total;
        }
        Ok(taken)
    }

    /// Waits briefly for `more`, unless another holder is already waiting.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Error> {
        let budget = Arc::clone(&self.budget);
        self.wait_in(&budget.waiting_to_grow, more).await
    }

    async fn wait_in(&mut self, queue: &Semaphore, more: usize) -> Result<(), Error> {
        let _place = queue.try_acquire().map_err(|_| Self::EXHAUSTED)?;
        let budget = Arc::clone(&self.budget);
        let wait = async {
            loop {
                // Made before the attempt, so that no release is missed.
                let released = budget.released.notified();
                if self.try_grow(more)? {
                    return Ok(());
                }
                released.await;
            }
        };
        let waited = tokio::time::timeout(SHORT_WAIT, wait).await;
        waited.unwrap_or(Err(Self::EXHAUSTED))
    }

    pub(super) fn shrink_to(&mut self, bytes: usize) {
        if bytes < self.bytes {
            self.budget.used.fetch_sub(self.bytes - bytes, SeqCst);
            self.bytes = bytes;
            self.budget.released.notify_waiters();
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}
