//! The service's limits.

use std::{ops::RangeInclusive, time::Duration};

use crate::rpc::Limits;

/// Counts travel as `int32`.
pub(crate) const MAX_NUMBERS: RangeInclusive<u64> = 1..=i32::MAX as u64;
pub(crate) const MEMORY_BUDGET: RangeInclusive<u64> = 1 << 20..=1 << 50;
pub(crate) const DEFAULT_MEMORY_BUDGET: usize = 2 << 30;
pub(crate) const DEFAULT_MAX_NUMBERS: usize = 10_000_000;
pub(crate) const MAX_DURATION: Duration = Duration::from_hours(365 * 24);

/// Sets the limits of an [`Analyzer`](super::Analyzer). The defaults are those of `game-analyzer serve`.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(super) limits: Limits,
    pub(super) memory_budget: usize,
    pub(super) max_wait: Duration,
    pub(super) stall_timeout: Option<Duration>,
}

/// A limit is out of its range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidLimit(&'static str);

impl Builder {
    pub(super) const DEFAULT: Self = Self {
        limits: Limits {
            max_numbers: DEFAULT_MAX_NUMBERS,
        },
        memory_budget: DEFAULT_MEMORY_BUDGET,
        max_wait: Duration::from_secs(30),
        stall_timeout: None,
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

    /// How long a call may queue for memory or for a compute slot, at most 365 days.
    /// The default is 30 seconds.
    pub fn max_wait(mut self, wait: Duration) -> Self {
        self.max_wait = wait;
        self
    }

    /// How long an upload or a reader may make no progress: more than zero, and at most 365 days.
    ///
    /// By default an upload may pause for 60 seconds, and a reader until another call needs its memory.
    pub fn stall_timeout(mut self, timeout: Duration) -> Self {
        self.stall_timeout = Some(timeout);
        self
    }

    pub(super) fn check(&self) -> Result<(), InvalidLimit> {
        let cause = if !MAX_NUMBERS.contains(&(self.limits.max_numbers as u64)) {
            "max_numbers must be from 1 to 2147483647"
        } else if !MEMORY_BUDGET.contains(&(self.memory_budget as u64)) {
            "memory_budget must be from 1 MiB to 1024 TiB"
        } else if self.max_wait > MAX_DURATION {
            "max_wait must be at most 365 days"
        } else if (self.stall_timeout).is_some_and(|time| time.is_zero() || time > MAX_DURATION) {
            "stall_timeout must be more than zero, and at most 365 days"
        } else {
            return Ok(());
        };
        Err(InvalidLimit(cause))
    }
}
