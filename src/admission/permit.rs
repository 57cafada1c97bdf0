//! What one call has been granted: its memory, and its compute slot if it has one.

use std::{ops::RangeInclusive, sync::Arc};

use tracing::{Span, debug_span};

use super::ledger::{self, Need, Stage};
use super::{Account, Lane, slots::Slot, yielding};
use crate::api::{Checkpoint, Error, GO_ON};

/// Reserved for every call beside what it asks for: its task, its headers and a small reply.
const CALL_BYTES: usize = 8 << 10;
/// The percentage of the budget up to which a need of unknown size may queue. Any more would
/// have to wait for all other calls to end, and a Solve may never.
const QUEUEING_PERCENT: usize = 86;
const UNIT: &str = "bytes of the memory budget";

/// Returned when dropped. It moves with the work at every step, so its size shows in the time of small calls.
pub(crate) struct Permit {
    account: Arc<Account>,
    reserved: usize,
    /// Without [`CALL_BYTES`]. What is reserved and not in use serves the next need first.
    in_use: usize,
    pub(crate) stage: Stage,
    slot: Option<Box<Slot>>,
    /// A call that is under way waits for a slot however long that takes.
    under_way: bool,
    /// The parent of the spans of its waits.
    span: Span,
}

impl Permit {
    /// One that holds nothing yet.
    pub(crate) fn new(account: Arc<Account>, span: Span) -> Self {
        Self {
            account,
            reserved: 0,
            in_use: 0,
            stage: Stage::Upload,
            slot: None,
            under_way: false,
            span,
        }
    }

    pub(crate) fn in_use(&self) -> usize {
        self.in_use
    }

    /// What is in use, the call's own bytes included.
    pub(crate) fn memory(&self) -> usize {
        CALL_BYTES + self.in_use
    }

    /// Reserves `more`, in the caller's turn. While it waits, the transport holds `unread` bytes
    /// for the call. No slot is held meanwhile: those who could free memory need it.
    pub(crate) async fn grow(&mut self, more: usize, unread: usize) -> Result<(), Error> {
        if !self.try_grow(more)? {
            // Waits are boxed, or every small call would carry their state.
            Box::pin(self.wait_for(self.need(more)?, unread)).await?;
        }
        Ok(())
    }

    /// Takes `more` if it is free now, and nobody else's turn. Fails if it never could be.
    pub(crate) fn try_grow(&mut self, more: usize) -> Result<bool, Error> {
        let need = self.need(more)?;
        let is_met = self.draw(need) || self.account.ledger().take_in_turn(self.account.id, need);
        if is_met {
            self.took(need);
        }
        Ok(is_met)
    }

    /// Takes `more` now or fails, for work that can neither wait nor start again.
    pub(crate) fn grow_now(&mut self, more: usize) -> Result<(), Error> {
        let need = self.need(more)?;
        if !self.draw(need) && !self.account.ledger().take(self.account.id, need) {
            Error::check_size(need.total, UNIT, self.most_to_queue_for())?;
            return Err(self.account.admission.memory_waits.refusal());
        }
        self.took(need);
        Ok(())
    }

    /// Reserves memory for the next work to draw on: what it surely needs, and
    /// beyond that as much of what it may need as a call may queue for.
    pub(crate) async fn set_aside(&mut self, needs: RangeInclusive<usize>) -> Result<(), Error> {
        let room = self.most_to_queue_for().saturating_sub(self.memory());
        let (in_use, more) = (self.in_use, room.clamp(*needs.start(), *needs.end()));
        self.grow(more, 0).await?;
        self.keep_for_reuse(in_use);
        Ok(())
    }

    /// Only `in_use` bytes are needed now, but the rest stays reserved.
    pub(crate) fn keep_for_reuse(&mut self, in_use: usize) {
        self.in_use = in_use.min(self.reserved.saturating_sub(CALL_BYTES));
    }

    /// Gives up all memory beyond `bytes`.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        if CALL_BYTES + bytes < self.reserved {
            self.keep_only(CALL_BYTES + bytes);
        }
        self.keep_for_reuse(bytes);
    }

    /// Whether this work is large, and the only one running. A second thread
    /// then delays nobody, and it takes no slot from those who come later.
    pub(crate) fn has_spare_core(&self) -> bool {
        (self.slot.as_ref()).is_some_and(|it| Lane::for_steps(it.steps) == Lane::Large)
            && self.account.admission.slots.have_spare_core()
    }

    /// Takes a slot for work of so many steps, unless it needs none or has one for as many.
    pub(crate) async fn enter(&mut self, steps: usize) -> Result<(), Error> {
        if steps <= (self.slot.as_ref()).map_or(Lane::Inline.max_steps(), |it| it.steps) {
            return Ok(());
        }
        self.slot = None;
        let slots = &self.account.admission.slots;
        let (slot, granted) = slots.request(steps, self.account.caller);
        match granted {
            // A long stream would have a span for each of its messages.
            Some(granted) if self.under_way => _ = slots.waits.unbounded(granted).await,
            Some(granted) => {
                let _span = self.wait_span("compute");
                _ = Box::pin(slots.waits.bounded(granted)).await?;
            }
            None => {}
        }
        self.slot = Some(Box::new(slot));
        Ok(())
    }

    /// Runs `work` in its slot, or at once without one. Dropping the future makes the checkpoint fail.
    /// The permit travels with the work, so it is held until the work has really stopped.
    pub(crate) async fn run<T: Send + 'static>(
        mut self,
        work: impl FnOnce(&mut Self, Checkpoint) -> Result<T, Error> + Send + 'static,
    ) -> Result<(T, Self), Error> {
        if self.slot.is_none() {
            return Ok((work(&mut self, GO_ON)?, self));
        }
        let waiter = Arc::new(());
        let watch = Arc::downgrade(&waiter);
        let checkpoint = move || {
            yielding::give_way();
            match watch.strong_count() {
                0 => Err(Error::Cancelled),
                _ => Ok(()),
            }
        };
        let task = tokio::task::spawn_blocking(move || Ok((work(&mut self, &checkpoint)?, self)));
        task.await.map_err(Error::internal)?
    }

    /// Gives up the slot until the call has more work.
    pub(crate) fn pause(&mut self) {
        (self.slot, self.under_way) = (None, true);
    }

    /// Meets `need` from what is reserved, if that is enough.
    fn draw(&mut self, need: Need) -> bool {
        let is_enough = need.total <= self.reserved;
        if is_enough {
            // The ledger must still learn of the stage.
            self.keep_only(self.reserved);
        }
        is_enough
    }

    fn keep_only(&mut self, total: usize) {
        self.reserved = total;
        (self.account.ledger()).keep(self.account.id, total, self.stage);
    }

    async fn wait_for(&mut self, need: Need, unread: usize) -> Result<(), Error> {
        let account = Arc::clone(&self.account);
        let unread = unread + CALL_BYTES.saturating_sub(self.reserved);
        let (place, granted) = account.ledger().wait(account.id, need, unread);
        let _place = scopeguard::guard((), |()| account.ledger().stop_waiting(place));
        // It may have passed all others.
        if granted.is_empty() {
            self.slot = None;
            let (_span, waits) = (self.wait_span("memory"), &account.admission.memory_waits);
            waits.bounded(granted).await?.or(Err(waits.refusal()))?;
        }
        self.took(need);
        Ok(())
    }

    fn wait_span(&self, resource: &'static str) -> Span {
        debug_span!(parent: &self.span, "wait", game_analyzer.resource = resource)
    }

    fn most_to_queue_for(&self) -> usize {
        self.account.admission.budget / 100 * QUEUEING_PERCENT
    }

    fn need(&self, more: usize) -> Result<Need, Error> {
        let (total, stage) = (self.memory() + more, self.stage);
        let most = ledger::main_size(self.account.admission.budget);
        Error::check_size(total, UNIT, most).map(|()| Need { total, stage })
    }

    fn took(&mut self, need: Need) {
        (self.reserved, self.in_use) = (self.reserved.max(need.total), need.total - CALL_BYTES);
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        // Whatever `reserved` says: a wait may have been given up just as it was granted.
        self.keep_only(0);
    }
}
