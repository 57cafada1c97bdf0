//! The part of the budget that one call holds.

use std::sync::Arc;

use super::account::Account;
use super::pools::{self, Need};
use crate::{admission::Caller, api::Error};

/// Returned when dropped.
///
/// Where it grows, `later` is what the call may ask for next: see [`Need::later`].
pub(crate) struct Reservation {
    account: Arc<Account>,
    bytes: usize,
    /// The rest of `bytes` serves the next need first.
    in_use: usize,
}

impl Reservation {
    pub(crate) fn new(account: Arc<Account>) -> Self {
        Self {
            account,
            bytes: 0,
            in_use: 0,
        }
    }

    pub(crate) fn caller(&self) -> Caller {
        self.account.ledger().pools.holding(self.account.id).caller
    }

    pub(crate) fn in_use(&self) -> usize {
        self.in_use
    }

    /// How much more one call may have.
    pub(crate) fn room(&self) -> usize {
        pools::main_size(self.account.budget.limit) - self.in_use
    }

    /// Only `in_use` bytes are needed now, but the rest stays reserved.
    pub(crate) fn keep_for_reuse(&mut self, in_use: usize) {
        self.in_use = in_use.min(self.bytes);
    }

    /// Takes `more` if it is free now, and nobody else's turn. Fails if it never could be.
    pub(crate) fn try_grow(&mut self, more: usize, later: usize) -> Result<bool, Error> {
        let need = self.need(more, later)?;
        let is_met =
            need.total <= self.bytes || (self.account.ledger()).take_in_turn(self.account.id, need);
        if is_met {
            self.took(need);
        }
        Ok(is_met)
    }

    /// Takes `more` now or fails, for work that can neither wait nor start again.
    pub(crate) fn grow_now(&mut self, more: usize) -> Result<(), Error> {
        let need = self.need(more, 0)?;
        if need.total > self.bytes && !self.account.ledger().take(self.account.id, need) {
            return Err(self.account.budget.waits.refusal());
        }
        self.took(need);
        Ok(())
    }

    /// Queues for `more`, after [`try_grow`](Self::try_grow) has failed.
    /// The transport holds `unread` bytes for the call meanwhile.
    pub(crate) async fn wait_for(
        &mut self,
        more: usize,
        later: usize,
        unread: usize,
    ) -> Result<(), Error> {
        let (need, account) = (self.need(more, later)?, Arc::clone(&self.account));
        let granted = account.ledger().wait(account.id, need, unread);
        let _place = scopeguard::guard((), |()| account.ledger().stop_waiting(account.id));
        let waits = &account.budget.waits;
        waits.bounded(granted).await?.or(Err(waits.refusal()))?;
        self.took(need);
        Ok(())
    }

    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        if bytes < self.bytes {
            self.account.ledger().shrink(self.account.id, bytes);
            self.bytes = bytes;
        }
        self.in_use = self.bytes;
    }

    fn need(&self, more: usize, later: usize) -> Result<Need, Error> {
        let (total, most) = (self.in_use + more, self.in_use + self.room());
        Error::check_size(total, "bytes of the memory budget", most)?;
        let later = (later > 0).then(|| later.min(most - total));
        Ok(Need { total, later })
    }

    fn took(&mut self, need: Need) {
        (self.bytes, self.in_use) = (self.bytes.max(need.total), need.total);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // Whatever `bytes` says: a wait may have been given up just as it was granted.
        self.account.ledger().shrink(self.account.id, 0);
    }
}
