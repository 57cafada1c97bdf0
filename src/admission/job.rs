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
    span: Span,
}

impl Job {
    pub(super) fn new(memory: Reservation, slots: Arc<Slots>, span: Span) -> Self {
        Self {
            memory,
            slots,
            slot: None,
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
        self.slot = self.slots.acquire(lane).await.map(|permit| (lane, permit));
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

    pub(super) fn release_slot(&mut self) {
        self.slot = None;
    }

    /// Gives up the slot, and all memory beyond `bytes` and the call's own.
    pub(super) fn settle(&mut self, bytes: usize) {
        self.slot = None;
        self.memory.shrink_to(CALL_BYTES + bytes);
    }
}
