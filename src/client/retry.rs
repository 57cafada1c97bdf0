//! Whether to try a call again, and after how long.

use std::sync::{Arc, atomic::Ordering::Relaxed};
use std::time::Duration;

use tokio::time::{self, Instant};
use tonic::{Code, Response, Status, Streaming};

use super::transport::{Call, Route, Stub, Transport};
use super::{Client, Error};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);

/// What the hook hears before a call is tried again.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Retry {
    /// The RPC, such as `Trace`.
    pub method: &'static str,
    /// Why the attempt failed.
    pub error: Error,
    /// The time until the next one.
    pub delay: Duration,
    /// The last ply, or the count of rows or games, that has arrived.
    pub resume_after: u64,
}

#[derive(Clone)]
pub(super) struct Policy {
    pub(super) retry_for: Duration,
    pub(super) on_retry: Arc<dyn Fn(&Retry) + Send + Sync>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            retry_for: Duration::from_secs(60),
            on_retry: Arc::new(|_| ()),
        }
    }
}

/// The attempts at one call.
pub(crate) struct Attempts {
    call: Arc<Call>,
    policy: Policy,
    method: &'static str,
    outage: Option<Outage>,
}

/// Failures in a row, with no progress between them.
struct Outage {
    position: u64,
    since: Instant,
    next_pause: Duration,
    may_renew_token: bool,
}

impl Client {
    pub(crate) fn attempts(&self, method: &'static str) -> Attempts {
        Attempts {
            call: Arc::new(Call {
                shared: Arc::clone(&self.shared),
                headers: self.headers.clone(),
                deadline: self.timeout.and_then(|it| Instant::now().checked_add(it)),
                history: Default::default(),
            }),
            policy: self.policy.clone(),
            method,
            outage: None,
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn has_been_answered(&self) -> bool {
        self.shared.has_been_answered.load(Relaxed)
    }
}

impl Attempts {
    pub(crate) fn stub(&self) -> Stub {
        Stub::new(self.transport())
    }

    pub(crate) fn transport(&self) -> Transport {
        Transport(Arc::clone(&self.call))
    }

    /// Runs one attempt, within the deadline.
    pub(super) async fn once<T>(
        &self,
        attempt: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let Some(deadline) = self.call.deadline else {
            return attempt.await;
        };
        if Instant::now() < deadline {
            match time::timeout_at(deadline, attempt).await {
                Ok(result) if result.is_ok() || Instant::now() < deadline => return result,
                _ => (),
            }
        }
        let message = "the call's timeout passed";
        Err(Error::with_reason(
            Code::DeadlineExceeded,
            "DEADLINE_EXCEEDED",
            message,
        ))
    }

    /// Runs attempts until one succeeds. `position` counts what has arrived before them.
    pub(crate) async fn repeat<T, F: Future<Output = Result<T, Error>>>(
        &mut self,
        position: u64,
        mut attempt: impl FnMut(Stub) -> F,
    ) -> Result<T, Error> {
        loop {
            match self.once(attempt(self.stub())).await {
                Ok(value) => {
                    self.call.history.lock().unwrap().failed.clear();
                    return Ok(value);
                }
                Err(error) => self.pause_after(error, position).await?,
            }
        }
    }

    /// The next response of `open`, or else the first of a stream that `start` begins.
    pub(super) async fn next_response<R, F>(
        &mut self,
        position: u64,
        mut open: Option<Streaming<R>>,
        mut start: impl FnMut(Stub) -> F,
    ) -> Result<(R, Streaming<R>), Error>
    where
        F: Future<Output = Result<Response<Streaming<R>>, Status>>,
    {
        let attempt = move |stub| {
            let stream = open.take().ok_or_else(|| start(stub));
            async move {
                let mut stream = match stream {
                    Ok(stream) => stream,
                    Err(call) => call.await?.into_inner(),
                };
                let response = stream.message().await?.ok_or_else(Error::ended_early)?;
                Ok((response, stream))
            }
        };
        self.repeat(position, attempt).await
    }

    /// Reads the status that follows a last response, so that the server counts no cancellation.
    pub(super) async fn finish<R>(&self, mut stream: Streaming<R>) {
        _ = self.once(async { Ok(stream.message().await?) }).await;
    }

    /// Waits for the next attempt, or gives the error back if there is to be none.
    async fn pause_after(&mut self, error: Error, position: u64) -> Result<(), Error> {
        let Some(delay) = self.delay_after(&error, position)? else {
            return Ok(());
        };
        match self.call.deadline {
            // No attempt follows: `once` gives the deadline's error.
            Some(end) if end - Instant::now() <= delay => time::sleep_until(end).await,
            _ => {
                (self.policy.on_retry)(&Retry {
                    method: self.method,
                    error,
                    delay,
                    resume_after: position,
                });
                time::sleep(delay).await;
            }
        }
        Ok(())
    }

    /// `None` if only the token is to be asked for again.
    fn delay_after(&mut self, error: &Error, position: u64) -> Result<Option<Duration>, Error> {
        let (shared, mut history) = (&self.call.shared, self.call.history.lock().unwrap());
        if error.reason().is_some() && error.code() != Code::DeadlineExceeded {
            shared.has_been_answered.store(true, Relaxed);
        }
        self.outage.take_if(|it| it.position != position);
        let outage = self.outage.get_or_insert_with(|| Outage {
            position,
            since: Instant::now(),
            next_pause: FIRST_PAUSE,
            may_renew_token: true,
        });
        let is_refused = error.code() == Code::Unauthenticated && history.token.is_some();
        if is_refused && outage.may_renew_token {
            (history.refusal, outage.may_renew_token) = (Some(error.status().clone()), false);
            return Ok(None);
        }
        let left = self.policy.retry_for.saturating_sub(outage.since.elapsed());
        let may_retry = error.is_transient() && !left.is_zero();
        let latest = history.replica.filter(|_| may_retry);
        history.failed.extend(latest);
        let has_been_answered = shared.has_been_answered.load(Relaxed);
        let has_another = || match &shared.route {
            Route::Own(replicas) if has_been_answered => replicas.has_ready(&history.failed),
            Route::Own(replicas) => replicas.has_untried(&history.failed),
            Route::Given(_) => false,
        };
        if may_retry && has_another() {
            return Ok(Some(Duration::ZERO));
        }
        history.failed.clear();
        let asked = error.retry_delay();
        if !may_retry || !has_been_answered || asked >= left {
            return Err(error.clone());
        }
        let least = outage.next_pause.max(asked);
        outage.next_pause = LONGEST_PAUSE.min(2 * outage.next_pause);
        outage.may_renew_token = true;
        let jitter = least.mul_f64(fastrand::f64() / 2.0);
        Ok(Some(least.saturating_add(jitter).min(left)))
    }
}
