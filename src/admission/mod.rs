//! The shared solver: the memory budget, and the lanes in which work runs. It knows no HTTP.
//!
//! A protocol gives it a [`Call`] and an [`Inbox`], and reads the [`Answer`] through an [`Encoder`].

mod answer;
mod budget;
mod call;
mod job;
mod lanes;
mod shared_solver;
mod yielding;

pub(crate) use answer::{Answer, Encoder};
pub(crate) use call::{Call, Caller, Deadline};
pub(crate) use shared_solver::{Envelope, Inbox, SharedSolver};
pub(crate) use yielding::give_way;
