//! What travels with a call from its head to its status.

use std::{pin::Pin, sync::Arc};

use futures_util::future::OptionFuture;
use http::{Request, Response};
use tokio::time::sleep_until;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::{Status, body::Body};
use tracing::Span;

use super::protocol::{Compression, Protocol, Refusal};
use super::{Connection, PlainStream, Supervisor, connect, headers::Deadline, plain};
use crate::admission::Caller;
use crate::api::Error;

/// It counts as running until it is dropped, and as cancelled if it has not ended by then.
pub(crate) struct Call {
    pub(super) protocol: Protocol,
    pub(super) compression: Compression,
    pub(super) caller: Caller,
    deadline: Option<Deadline>,
    pub(super) caches: Option<connect::Caches>,
    pub(super) last_event_id: Option<usize>,
    pub(super) span: Span,
    pub(super) supervisor: Arc<Supervisor>,
    pub(super) connection: Option<Arc<Connection>>,
    pub(super) observer: Option<Box<dyn Observer>>,
    _running: TaskTrackerToken,
    _on_http1: Option<TaskTrackerToken>,
}

/// A layer could not learn this from the body, whose end is never polled if the reader has stopped.
pub(crate) trait Observer: Send + Sync {
    fn sent_moves(&self, count: usize);
    fn ended(&self, status: &Status);
}

impl Call {
    /// Reads what the request's headers ask for.
    pub(crate) fn new(
        request: &Request<Body>,
        protocol: Protocol,
        caller: Caller,
        supervisor: &Arc<Supervisor>,
    ) -> Result<Self, Refusal> {
        let refuse = |error: Error| protocol.refusal(error.into());
        Ok(Self {
            protocol,
            compression: protocol.compression(request.headers()).map_err(refuse)?,
            caller,
            deadline: protocol.deadline(request).map_err(refuse)?,
            caches: connect::caches(request),
            last_event_id: match protocol {
                Protocol::Plain(_, PlainStream::Events) => {
                    plain::last_event_id(request.headers()).map_err(refuse)?
                }
                _ => None,
            },
            span: Span::none(),
            supervisor: Arc::clone(supervisor),
            connection: None,
            observer: None,
            _running: supervisor.running.token(),
            _on_http1: None,
        })
    }

    /// Adds what only the standalone server has.
    #[cfg(feature = "cli")]
    pub(crate) fn attach(
        &mut self,
        connection: Arc<Connection>,
        span: Span,
        observer: Box<dyn Observer>,
    ) {
        self._on_http1 = connection.http1_calls.get().map(|calls| calls.token());
        (self.connection, self.span, self.observer) = (Some(connection), span, Some(observer));
    }

    /// Runs a part of the call, unless its deadline or shutdown comes first. The part is
    /// borrowed, since a copy of so large a future shows in the time of small calls.
    pub(super) async fn run<T, E: From<Error>>(
        &self,
        part: Pin<&mut impl Future<Output = Result<T, E>>>,
    ) -> Result<T, E> {
        let deadline = self.deadline.map(async |deadline| {
            sleep_until(deadline.at).await;
            Error::DeadlineExceeded(deadline.timeout)
        });
        tokio::select! {
            biased;
            result = part => result,
            Some(error) = OptionFuture::from(deadline) => Err(error.into()),
            () = self.supervisor.shutdown.cancelled() => Err(Error::ShuttingDown.into()),
        }
    }

    pub(super) fn end(mut self, status: &Status) {
        self.observer.take().inspect(|it| it.ended(status));
    }

    /// Ends a call whose reply has not begun.
    pub(crate) fn refuse(self, status: Status) -> Response<Body> {
        let protocol = self.protocol;
        self.end(&status);
        *protocol.refusal(status)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some(observer) = &self.observer {
            observer.ended(&Error::Cancelled.into());
        }
    }
}
