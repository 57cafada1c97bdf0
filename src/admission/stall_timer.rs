//! How long a call waits for its client to send or to read.

use std::{future::pending, pin::Pin, sync::Arc, time::Duration};

use futures_util::future::{OptionFuture, poll_immediate};
use tokio::time::{Instant, sleep, sleep_until};

use super::Account;
use crate::api::Error;

/// Once a client is this far behind, its call's memory is on loan.
pub(super) const GRACE: Duration = Duration::from_secs(3);
/// A client keeps up if it moves as many bytes in this time as its call holds.
const PACE: Duration = Duration::from_secs(10);

pub(crate) struct StallTimer {
    /// For each wait.
    timeout: Option<Duration>,
    /// That of a call that can be evicted.
    account: Option<Arc<Account>>,
    /// The time spent waiting for the client, less what its bytes have made up for.
    behind: Duration,
    /// The bytes since the latest wait.
    moved: usize,
}

impl StallTimer {
    pub(crate) fn new(timeout: Option<Duration>, account: Option<Arc<Account>>) -> Self {
        Self {
            timeout,
            account,
            behind: Duration::ZERO,
            moved: 0,
        }
    }

    pub(crate) fn moved(&mut self, bytes: usize) {
        self.moved += bytes;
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
        let held = self.account.as_ref().map_or(0, |it| it.held()).max(1);
        let made_up = PACE.mul_f64(std::mem::take(&mut self.moved).min(held) as f64 / held as f64);
        let since = Instant::now() - self.behind.saturating_sub(made_up);
        let timed_out = self.timeout.map(async |timeout| {
            sleep(timeout).await;
            Error::Stalled(timeout)
        });
        let evicted = async {
            sleep_until(since + GRACE).await;
            match &self.account {
                Some(account) => account.lend(since).await,
                None => pending().await,
            }
        };
        let result = tokio::select! {
            biased;
            done = client => Ok(done),
            Some(error) = OptionFuture::from(timed_out) => Err(error),
            () = evicted => Err(Error::Evicted),
        };
        // A reader that returns from a long pause can catch up.
        self.behind = since.elapsed().min(PACE);
        result
    }
}
