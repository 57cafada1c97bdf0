//! Where a call's work runs, and the permits that go with it.

use std::sync::Arc;

use tracing::Span;

use super::call::Call;
use super::slots::{Slot, Slots};
use super::{lanes::Lane, memory::Reservation, phases, yielding};
use crate::api::{Checkpoint, Error, GO_ON};

/// Charged to every call for its task, its headers and a small reply.
const CALL_BYTES: usize = 8 << 10;

/// The memory that a call holds, and its compute slot if it has one.
/// It moves with the work at every step, so its size shows in the time of small calls.
pub(super) struct Job {
    memory: Reservation,
    slots: Arc<Slots>,
    slot: Option<Box<Slot>>,
    /// A call that is under way waits for a slot however long that takes.
    under_way: bool,
    span: Span,
}

impl Job {
    /// Reserves `bytes`, once there is room for `later` too. Until then, the transport holds `unread`.
    pub(super) async fn start(
        call: &Call,
        slots: &Arc<Slots>,
        bytes: usize,
        later: usize,
        unread: usize,
    ) -> Result<Self, Error> {
        let mut job = Self {
            memory: Reservation::new(Arc::clone(&call.account)),
            slots: Arc::clone(slots),
            slot: None,
            under_way: false,
            span: call.span.clone(),
        };
        job.grow_in_upload(CALL_BYTES + bytes, later, CALL_BYTES + unread)
            .await?;
        Ok(job)
    }

    pub(super) fn lane(&self) -> Lane {
        self.slot.as_ref().map_or(Lane::Inline, |slot| slot.lane)
    }

    pub(super) fn memory(&self) -> usize {
        self.memory.in_use()
    }

    /// Whether this job is large, and the only one running. A second thread
    /// then delays nobody, and it takes no slot from those who come later.
    pub(super) fn has_spare_core(&self) -> bool {
        self.lane() == Lane::Large && self.slots.have_spare_core()
    }

    /// Reserves more memory. No slot is held while waiting: those who could free memory need it.
    pub(super) fn grow(
        &mut self,
        more: usize,
        later: usize,
    ) -> impl Future<Output = Result<(), Error>> {
        self.grow_in_upload(more, later, 0)
    }

    /// The same, for a call whose transport holds `unread` bytes while it waits.
    pub(super) async fn grow_in_upload(
        &mut self,
        more: usize,
        later: usize,
        unread: usize,
    ) -> Result<(), Error> {
        if !self.memory.try_grow(more, later)? {
            self.slot = None;
            let _span = phases::wait(&self.span, "memory");
            // Waits are boxed, or every small call would carry their state.
            Box::pin(self.memory.wait_for(more, later, unread)).await?;
        }
        Ok(())
    }

    /// Reserves `bytes`, or all that one call may have, for the next work to draw on.
    pub(super) async fn set_aside(&mut self, bytes: usize, later: usize) -> Result<(), Error> {
        let in_use = self.memory.in_use();
        self.grow(bytes.min(self.memory.room()), later).await?;
        self.memory.keep_for_reuse(in_use);
        Ok(())
    }

    /// Moves to `lane`, in its caller's turn.
    pub(super) async fn admit(&mut self, lane: Lane) -> Result<(), Error> {
        if lane == self.lane() {
            return Ok(());
        }
        self.slot = None;
        if lane != Lane::Inline {
            let (slot, granted) = self.slots.request(lane, self.memory.caller());
            match granted {
                // A long stream would have a span for each of its messages.
                Some(granted) if self.under_way => _ = self.slots.waits.unbounded(granted).await,
                Some(granted) => {
                    let _span = phases::wait(&self.span, "compute");
                    _ = Box::pin(self.slots.waits.bounded(granted)).await?;
                }
                None => {}
            }
            self.slot = Some(Box::new(slot));
        }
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
            let done = work(&mut self.memory, checkpoint)?;
            Ok((done, self))
        };
        if is_inline {
            return run(GO_ON);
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
        task.await.map_err(Error::fault)?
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
