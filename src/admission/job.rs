//! Where a call's work runs, and the permits that go with it.

use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;
use tracing::Span;

use super::budget::{Reservation, SHORT_WAIT};
use super::lanes::{Lane, Slots};
use super::yielding;
use crate::api::{Checkpoint, Error};

/// Charged to every call for its task, its headers and a small reply.
pub(super) const CALL_BYTES: usize = 8 << 10;

/// The memory that a call holds, and its compute slot if it has one.
pub(super) struct Job {
    memory: Reservation,
    slots: Arc<Slots>,
    slot: Option<(Lane, OwnedSemaphorePermit)>,
    /// A call that is under way waits for a slot however long that takes.
    under_way: bool,
    span: Span,
}

impl Job {
    pub(super) fn new(memory: Reservation, slots: Arc<Slots>, span: Span) -> Self {
        Self {
            memory,
            slots,
            slot: None,
            under_way: false,
            span,
        }
    }

    pub(super) fn lane(&self) -> Lane {
        self.slot.as_ref().map_or(Lane::Inline, |&(lane, _)| lane)
    }

    /// Whether this job is large, and the only one running. A second thread
    /// then delays nobody, and it takes no slot from those who come later.
    pub(super) fn has_spare_core(&self) -> bool {
        self.lane() == Lane::Large && self.slots.have_spare_core()
    }

    /// Reserves more memory. No slot is held while waiting: those who could free memory need it.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Error> {
        if !self.memory.try_grow(more)? {
            self.slot = None;
            self.memory.grow(more).await?;
        }
        Ok(())
    }

    /// Moves to `lane`. A new call gives up after a short wait.
    pub(super) async fn admit(&mut self, lane: Lane) -> Result<(), Error> {
        if lane == self.lane() {
            return Ok(());
        }
        self.slot = None;
        let slot = self.slots.acquire(lane);
        let slot = match self.under_way {
            true => slot.await,
            false => (tokio::time::timeout(SHORT_WAIT, slot).await)
                .map_err(|_| Error::Overloaded("compute slot"))?,
        };
        self.slot = slot.map(|permit| (lane, permit));
        Ok(())
    }

    /// Runs `work` in the current lane. Dropping the future makes the
    /// checkpoint fail. The job travels with the work, so its permits are held
    /// until the work has really stopped.
    pub(super) async fn run<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Reservation, Checkpoint) -> Result<T, Error> + Send + 'static,
    ) -> Result<(T, Self), Error> {
        let is_inline = self.slot.is_none();
        let run = move |checkpoint: Checkpoint| {
            let done = self.span.in_scope(|| work(&mut self.memory, checkpoint))?;
            Ok((done, self))
        };
        if is_inline {
            return run(&|| Ok(()));
        }
        let caller = Arc::new(());
        let watch = Arc::downgrade(&caller);
        let checkpoint = move || {
            yielding::give_way();
            match watch.strong_count() {
                0 => Err(Error::Cancelled),
                _ => Ok(()),
            }
        };
        let task = tokio::task::spawn_blocking(move || run(&checkpoint));
        task.await
            .map_err(|error| Error::Fault(error.to_string()))?
    }

    /// Gives up the slot until the call's next message, in or out.
    pub(super) fn pause(&mut self) {
        (self.slot, self.under_way) = (None, true);
    }

    /// Keeps all memory, of which `bytes` and the call's own stay in use.
    pub(super) fn keep_for_reuse(&mut self, bytes: usize) {
        self.memory.keep_for_reuse(CALL_BYTES + bytes);
    }

    /// Gives up all memory beyond `bytes` and the call's own.
    pub(super) fn shrink_to(&mut self, bytes: usize) {
        self.memory.shrink_to(CALL_BYTES + bytes);
    }
}
