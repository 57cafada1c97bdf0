//! The service's limits.

use std::{ops::RangeInclusive, time::Duration};

use crate::rpc::Limits;

/// Counts travel as `int32`.
pub(crate) const MAX_NUMBERS: RangeInclusive<u64> = 1..=i32::MAX as u64;
pub(crate) const MEMORY_BUDGET: RangeInclusive<u64> = 1 << 20..=1 << 50;
pub(crate) const MAX_STALL_TIMEOUT: Duration = Duration::from_hours(365 * 24);

/// Sets the limits of an [`Analyzer`](super::Analyzer). The defaults are those of `game-analyzer serve`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(super) limits: Limits,
    pub(super) memory_budget: usize,
    pub(super) stall_timeout: Duration,
}

/// A limit is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidLimit(&'static str);

impl Builder {
    pub(super) const DEFAULT: Self = Self {
        limits: Limits {
            max_numbers: 10_000_000,
        },
        memory_budget: 2 << 30,
        stall_timeout: Duration::from_secs(60),
    };

    /// The most numbers in one request message, from 1 to `i32::MAX`. The default is 10 million.
    pub fn max_numbers(mut self, count: usize) -> Self {
        self.limits.max_numbers = count;
        self
    }

    /// The memory for all calls in flight, from 1 MiB to 1024 TiB. The default is 2 GiB.
    pub fn memory_budget(mut self, bytes: usize) -> Self {
        self.memory_budget = bytes;
        self
    }

    /// How long an upload or a reader may make no progress: more than zero,
    /// and at most 365 days. The default is 60 seconds.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.stall_timeout = timeout;
        self
    }

    pub(super) fn check(&self) -> Result<(), InvalidLimit> {
        let fault = if !MAX_NUMBERS.contains(&(self.limits.max_numbers as u64)) {
            "max_numbers must be from 1 to 2147483647"
        } else if !MEMORY_BUDGET.contains(&(self.memory_budget as u64)) {
            "memory_budget must be from 1 MiB to 1024 TiB"
        } else if self.stall_timeout.is_zero() || self.stall_timeout > MAX_STALL_TIMEOUT {
            "stall_timeout must be more than zero, and at most 365 days"
        } else {
            return Ok(());
        };
        Err(InvalidLimit(fault))
    }
}
