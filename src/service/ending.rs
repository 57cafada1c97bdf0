//! How a reply's body ends.

use std::time::Duration;

use bytes::Bytes;
use futures_util::{Stream, stream};
use http::HeaderMap;
use http_body::Frame;
use tokio::sync::oneshot;
use tonic::Status;

use crate::admission::guarded;

/// Proxies and browsers drop what arrives together with a break.
const PAUSE_BEFORE_BREAK: Duration = Duration::from_millis(100);

pub(super) enum End {
    Trailers(HeaderMap),
    Data(Bytes),
    /// HTTP/2 resets the stream, and HTTP/1 closes the connection amid the body.
    Break,
    BreakAfter(Bytes),
}

enum Step {
    Awaiting(oneshot::Receiver<End>),
    /// A break discards what hyper still holds, so it waits for the last bytes to be dropped.
    Delivering(oneshot::Receiver<()>),
    Done,
}

/// The last frames of a body, once `end` tells which.
pub(super) fn frames(
    end: oneshot::Receiver<End>,
) -> impl Stream<Item = Result<Frame<Bytes>, Status>> {
    stream::try_unfold(Step::Awaiting(end), async |step| {
        let end = match step {
            Step::Awaiting(end) => end.await.unwrap_or(End::Break),
            Step::Delivering(dropped) => {
                _ = dropped.await;
                // Boxed, or every small call would carry its timer.
                Box::pin(tokio::time::sleep(PAUSE_BEFORE_BREAK)).await;
                End::Break
            }
            Step::Done => return Ok(None),
        };
        Ok(Some(match end {
            End::Trailers(trailers) => (Frame::trailers(trailers), Step::Done),
            End::Data(bytes) => (Frame::data(bytes), Step::Done),
            End::Break => return Err(Status::aborted("the reply is broken off")),
            End::BreakAfter(bytes) => {
                let (until_dropped, dropped) = oneshot::channel();
                let watched = guarded(bytes, until_dropped);
                (Frame::data(watched), Step::Delivering(dropped))
            }
        }))
    })
}
