//! The shared solver: the memory budget, the lanes in which work runs, and callers' turns at both.
//! It knows no HTTP.
//!
//! A protocol gives it a [`Call`] and an [`Inbox`], and reads the [`Answer`] through an [`Encoder`].
//! It waits for its client with [`Patience`].

mod answer;
mod call;
mod inbox;
mod inflation;
mod job;
mod lanes;
mod memory;
mod patience;
mod phases;
mod shared_solver;
mod slots;
mod turns;
mod waits;
mod yielding;

use std::sync::{Mutex, MutexGuard};

pub(crate) use answer::{Answer, Encoder};
pub(crate) use call::{Call, Caller, Deadline, Peer};
pub(crate) use inbox::{Envelope, Inbox};
pub(crate) use memory::Account;
pub(crate) use patience::{Direction, Patience};
pub(crate) use phases::Transfer;
pub(crate) use shared_solver::{Load, SharedSolver};
pub(crate) use yielding::give_way;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no work runs under admission's locks")
}
