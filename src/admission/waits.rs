//! Bounds and counts the waits for one resource.

use std::{sync::Mutex, time::Duration};

use tokio::time::Instant;

use super::lock;
use crate::api::Error;

pub(super) struct Waits {
    resource: &'static str,
    longest: Duration,
    figures: Mutex<WaitFigures>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct WaitFigures {
    pub(crate) now: usize,
    pub(crate) ended: u64,
    /// Of those that have ended.
    pub(crate) time: Duration,
}

impl Waits {
    pub(super) fn new(resource: &'static str, longest: Duration) -> Self {
        Self {
            resource,
            longest,
            figures: Mutex::default(),
        }
    }

    #[cfg(feature = "cli")]
    pub(super) fn figures(&self) -> WaitFigures {
        *lock(&self.figures)
    }

    pub(super) fn refusal(&self) -> Error {
        Error::Overloaded(self.resource)
    }

    pub(super) async fn bounded<T>(&self, wait: impl Future<Output = T>) -> Result<T, Error> {
        let waited = tokio::time::timeout(self.longest, self.unbounded(wait)).await;
        waited.map_err(|_| self.refusal())
    }

    pub(super) async fn unbounded<T>(&self, wait: impl Future<Output = T>) -> T {
        lock(&self.figures).now += 1;
        let _counted_when_over = scopeguard::guard(Instant::now(), |start| {
            let mut figures = lock(&self.figures);
            figures.now -= 1;
            figures.ended += 1;
            figures.time += start.elapsed();
        });
        wait.await
    }
}
