//! One memory budget over everything in flight.
//!
//! Each call has an [`Account`] in the one ledger, and a [`Reservation`] on that account.
//!
//! | File | Decides |
//! |---|---|
//! | `pools` | Whether a need fits |
//! | `ledger` | Whose need is met next |
//! | `eviction` | Who must leave for it |

mod account;
mod eviction;
mod ledger;
mod pools;
mod reservation;
#[cfg(test)]
mod tests;

pub(crate) use account::Account;
pub(super) use {account::Budget, eviction::Fault, reservation::Reservation};
