//! How long a call waits for its client to send or to read.

use std::{future::pending, pin::Pin, sync::Arc, time::Duration};

use futures_util::future::{OptionFuture, poll_immediate};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::{Account, ledger::Pace};
use crate::api::Error;

/// A client that moves less than this within the grace has stalled.
const PROGRESS_BYTES: usize = 64 << 10;
/// An upload is slow once a message takes longer than the grace. Smaller messages count together, up to this size.
const MESSAGE_BYTES: usize = 512 << 10;
const UPLOAD_GRACE: Duration = Duration::from_secs(2);
/// gRPC libraries report reading only by the megabyte.
const READER_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Upload,
    Reply,
}

pub(crate) struct StallTimer {
    direction: Direction,
    /// For each wait.
    timeout: Option<Duration>,
    /// That of a call that can be evicted.
    account: Option<Arc<Account>>,
    /// Since the last progress.
    bytes: usize,
    /// The time spent waiting since the last progress.
    stalled_for: Duration,
    message_bytes: usize,
    /// The time spent waiting for the current message.
    slow_for: Duration,
}

impl StallTimer {
    pub(crate) fn new(
        direction: Direction,
        timeout: Option<Duration>,
        account: Option<Arc<Account>>,
    ) -> Self {
        Self {
            direction,
            timeout,
            account,
            bytes: 0,
            stalled_for: Duration::ZERO,
            message_bytes: 0,
            slow_for: Duration::ZERO,
        }
    }

    pub(crate) fn begin_message(&mut self) {
        if self.message_bytes >= MESSAGE_BYTES {
            (self.message_bytes, self.slow_for) = (0, Duration::ZERO);
        }
    }

    pub(crate) fn moved(&mut self, bytes: usize) {
        self.bytes += bytes;
        self.message_bytes += bytes;
        if self.bytes >= PROGRESS_BYTES {
            (self.bytes, self.stalled_for) = (0, Duration::ZERO);
        }
    }

    /// Waits for `client`, unless the timeout passes or another call needs the memory.
    pub(crate) async fn wait<T>(
        &mut self,
        mut client: Pin<&mut impl Future<Output = T>>,
    ) -> Result<T, Error> {
        match poll_immediate(&mut client).await {
            Some(done) => Ok(done),
            // Boxed, or every small call would carry its timers.
            None => Box::pin(self.wait_long(client)).await,
        }
    }

    async fn wait_long<T>(
        &mut self,
        client: Pin<&mut impl Future<Output = T>>,
    ) -> Result<T, Error> {
        let start = Instant::now();
        let timed_out = self.timeout.map(async |timeout| {
            sleep(timeout).await;
            Error::Stalled(timeout)
        });
        let result = tokio::select! {
            biased;
            done = client => Ok(done),
            Some(error) = OptionFuture::from(timed_out) => Err(error),
            () = self.evicted(start) => Err(Error::Evicted),
        };
        let waited = start.elapsed();
        self.stalled_for += waited;
        self.slow_for += waited;
        result
    }

    async fn evicted(&self, now: Instant) {
        let Some(account) = &self.account else {
            return pending().await;
        };
        let stalled_since = now - self.stalled_for;
        if self.direction == Direction::Upload {
            sleep(UPLOAD_GRACE.saturating_sub(self.slow_for)).await;
            let (slow, end) = (
                account.evicted(Pace::Slow, stalled_since),
                stalled_since + UPLOAD_GRACE,
            );
            if timeout_at(end, slow).await.is_ok() {
                return;
            }
        } else {
            sleep_until(stalled_since + READER_GRACE).await;
        }
        account.evicted(Pace::Stalled, stalled_since).await;
    }
}
