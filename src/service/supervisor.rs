//! Watches calls from their start to their status. A call is cut by its
//! deadline or by shutdown, and its end is told to whoever observes it.

use std::{pin::Pin, sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use http::Extensions;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};
use tonic::Status;
use tracing::Span;

use super::connection::Connection;
use crate::{admission::Deadline, api::Error};

const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(60);

/// Gives a call its span, and hears how its reply goes. A layer puts one among a request's extensions.
///
/// A layer cannot learn this from the body: the end of a call whose reader has
/// stopped is never polled.
pub(crate) trait Observer: Send + Sync {
    fn span(&self) -> &Span;

    fn sent_moves(&self, count: usize);

    fn ended(&self, status: &Status);
}

#[derive(Clone)]
pub(crate) struct Supervisor {
    /// For uploads and silent connections.
    pub(crate) stall_timeout: Duration,
    reader_timeout: Option<Duration>,
    /// Cuts every call with SHUTTING_DOWN.
    pub(crate) shutdown: CancellationToken,
    /// The calls that have not ended.
    pub(crate) running: TaskTracker,
}

impl Supervisor {
    pub(crate) fn new(stall_timeout: Option<Duration>) -> Self {
        Self {
            stall_timeout: stall_timeout.unwrap_or(DEFAULT_STALL_TIMEOUT),
            reader_timeout: stall_timeout,
            shutdown: CancellationToken::new(),
            running: TaskTracker::new(),
        }
    }

    pub(super) fn watch(&self, deadline: Option<Deadline>, extensions: &Extensions) -> Watch {
        let connection: Option<Arc<Connection>> = extensions.get().cloned();
        let http1_calls = connection.as_ref().and_then(|it| it.http1_calls.get());
        Watch {
            _on_http1: http1_calls.map(TaskTracker::token),
            stall_timeout: self.stall_timeout,
            reader_timeout: self.reader_timeout,
            observer: extensions.get().cloned(),
            connection,
            deadline,
            shutdown: self.shutdown.clone(),
            _running: self.running.token(),
        }
    }
}

/// The supervision of one call, which counts as running until this is dropped.
pub(super) struct Watch {
    pub(super) stall_timeout: Duration,
    pub(super) reader_timeout: Option<Duration>,
    pub(super) observer: Option<Arc<dyn Observer>>,
    pub(super) connection: Option<Arc<Connection>>,
    deadline: Option<Deadline>,
    shutdown: CancellationToken,
    _running: TaskTrackerToken,
    _on_http1: Option<TaskTrackerToken>,
}

impl Watch {
    /// Runs a part of the call, unless the call is cut first. The part is
    /// borrowed, since a copy of so large a future shows in the time of small calls.
    pub(super) async fn over<T, E: From<Error>>(
        &self,
        part: Pin<&mut impl Future<Output = Result<T, E>>>,
    ) -> Result<T, E> {
        tokio::select! {
            biased;
            result = part => result,
            Some(error) = OptionFuture::from(self.deadline.map(Deadline::passed)) => Err(error.into()),
            () = self.shutdown.cancelled() => Err(Error::ShuttingDown.into()),
        }
    }
}
