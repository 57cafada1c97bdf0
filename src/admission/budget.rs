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
const MAX_WAITING: usize = 32;
/// Small calls have a sixteenth of the budget to themselves. A call is small if it
/// holds no more than this, or no more than a thousandth of the budget.
const SMALL_CALL_BYTES: usize = 512 << 10;

pub(super) struct Budget {
    limit: usize,
    used: AtomicUsize,
    released: Notify,
    waiting_to_start: Semaphore,
    /// Has one permit, so calls that hold memory never wait on one another for more.
    waiting_to_grow: Semaphore,
    /// What that one call waits for. Other large calls leave it free, or a flood
    /// of new uploads would keep every finished one from being solved.
    promised: AtomicUsize,
}

/// A part of the budget, returned when dropped.
pub(super) struct Reservation {
    budget: Arc<Budget>,
    bytes: usize,
    /// The part of `bytes` that is not in use, and serves the next need first.
    reusable: usize,
}

impl Budget {
    pub(super) fn new(limit: usize) -> Self {
        Self {
            limit,
            used: AtomicUsize::new(0),
            released: Notify::new(),
            waiting_to_start: Semaphore::new(MAX_WAITING),
            waiting_to_grow: Semaphore::new(1),
            promised: AtomicUsize::new(0),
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
        let mut reservation = Reservation {
            budget,
            bytes: 0,
            reusable: 0,
        };
        if !reservation.try_grow(bytes)? {
            let _place = self
                .waiting_to_start
                .try_acquire()
                .or(Err(Reservation::EXHAUSTED))?;
            reservation.wait_for(bytes, Reservation::try_grow).await?;
        }
        Ok(reservation)
    }
}

impl Reservation {
    const EXHAUSTED: Error = Error::Overloaded("memory");

    pub(super) fn in_use(&self) -> usize {
        self.bytes - self.reusable
    }

    /// Only `in_use` bytes are needed now, but the rest stays reserved.
    pub(super) fn keep_for_reuse(&mut self, in_use: usize) {
        self.reusable = self.bytes.saturating_sub(in_use);
    }

    /// Takes `more` if it is free now. Fails if it never could be.
    pub(super) fn try_grow(&mut self, more: usize) -> Result<bool, Error> {
        self.take(more, self.budget.promised.load(SeqCst))
    }

    /// Takes `more` now or fails, for work that cannot wait.
    pub(super) fn grow_now(&mut self, more: usize) -> Result<(), Error> {
        self.try_grow(more)?.then_some(()).ok_or(Self::EXHAUSTED)
    }

    /// A large call takes `more` only if that leaves `spare` free.
    fn take(&mut self, more: usize, spare: usize) -> Result<bool, Error> {
        if let Some(rest) = self.reusable.checked_sub(more) {
            self.reusable = rest;
            return Ok(true);
        }
        let more = more - self.reusable;
        let (total, mut ceiling) = (self.bytes + more, self.budget.limit);
        if total > SMALL_CALL_BYTES.max(ceiling / 1024) {
            ceiling -= ceiling / 16;
            Error::check_size(total, "bytes of the memory budget", ceiling)?;
            ceiling = ceiling.saturating_sub(spare);
        }
        let fit = |used| Some(used + more).filter(|&used| used <= ceiling);
        let taken = self.budget.used.fetch_update(SeqCst, SeqCst, fit).is_ok();
        if taken {
            (self.bytes, self.reusable) = (total, 0);
        }
        Ok(taken)
    }

    /// Waits briefly for `more`, unless another holder is already waiting.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Error> {
        let budget = Arc::clone(&self.budget);
        let _place = budget
            .waiting_to_grow
            .try_acquire()
            .or(Err(Self::EXHAUSTED))?;
        budget.promised.store(more - self.reusable, SeqCst);
        let _promise = Promise(&budget);
        self.wait_for(more, |this, more| this.take(more, 0)).await
    }

    async fn wait_for(
        &mut self,
        more: usize,
        attempt: fn(&mut Self, usize) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let budget = Arc::clone(&self.budget);
        let wait = async {
            loop {
                // Made before the attempt, so that no release is missed.
                let released = budget.released.notified();
                if attempt(self, more)? {
                    return Ok(());
                }
                released.await;
            }
        };
        let waited = tokio::time::timeout(SHORT_WAIT, wait).await;
        waited.unwrap_or(Err(Self::EXHAUSTED))
    }

    pub(super) fn shrink_to(&mut self, bytes: usize) {
        self.reusable = 0;
        if bytes < self.bytes {
            self.budget.used.fetch_sub(self.bytes - bytes, SeqCst);
            self.bytes = bytes;
            self.budget.released.notify_waiters();
        }
    }
}

/// Withdraws the promised bytes when dropped.
struct Promise<'a>(&'a Budget);

impl Drop for Promise<'_> {
    fn drop(&mut self) {
        self.0.promised.store(0, SeqCst);
        self.0.released.notify_waiters();
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const MIB: usize = 1 << 20;

    #[tokio::test]
    async fn freed_memory_goes_to_the_call_that_waits_to_grow() {
        let budget = Arc::new(Budget::new(16 * MIB));
        let mut held = Vec::new();
        for _ in 0..3 {
            held.push(budget.reserve(5 * MIB).await.unwrap());
        }
        let mut uploaded = held.remove(0);
        let mut growing = std::pin::pin!(uploaded.grow(8 * MIB));
        assert_eq!(growing.as_mut().now_or_never(), None);
        assert_eq!(held[0].grow(MIB).await, Err(Reservation::EXHAUSTED));

        held.pop();
        assert!(budget.reserve(5 * MIB).now_or_never().is_none());
        assert!(budget.reserve(1_000).now_or_never().unwrap().is_ok());
        held.pop();
        assert_eq!(growing.await, Ok(()));
        assert!(budget.reserve(2 * MIB).now_or_never().unwrap().is_ok());
    }
}
