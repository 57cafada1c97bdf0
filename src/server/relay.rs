//! Carries a reply to its reader, and drops it if the reader stalls.
//!
//! hyper does not poll a body while the reader grants no window, so a body can
//! neither time out nor free itself. Here a task owns the reply, and hyper gets
//! only a small queue of pieces.

use std::time::Duration;

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, stream};
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, body::Body};

use super::{cutoff::Cutoff, metrics::Call};
use crate::api::Error;

/// Each piece that the reader takes counts as progress.
pub(super) const PIECE_BYTES: usize = 64 << 10;
/// How long a cut call may take to finish the message that it is sending.
const LINGER: Duration = Duration::from_secs(1);

/// Each data frame of `body` must end between two messages.
pub(super) fn relay(body: Body, call: Call, cutoff: Cutoff, stall_timeout: Duration) -> Body {
    let (pieces, queue) = mpsc::channel(1);
    let (end, ending) = oneshot::channel();
    let mut task = Box::pin(async move {
        let mut outlet = Outlet::new(&pieces, stall_timeout);
        let result = tokio::select! {
            biased;
            result = outlet.copy(body) => result,
            error = cutoff.reached() => Err(error.into()),
            () = pieces.closed() => Err(Error::Cancelled.into()),
        };
        let trailers = result.unwrap_or_else(|status| trailers(&status));
        call.finish(&trailers);
        // A status cannot be told in the middle of a message. Without one, the stream is reset.
        if outlet.finish_message().await {
            _ = end.send(trailers);
        }
    });
    // Most replies are one ready piece, and need no task.
    if task.as_mut().now_or_never().is_none() {
        tokio::spawn(task);
    }
    let data = ReceiverStream::new(queue).map(|piece| Ok(Frame::data(piece)));
    let ending = stream::once(ending).map(|trailers| trailers.map(Frame::trailers));
    Body::new(StreamBody::new(data.chain(ending)))
}

fn trailers(status: &Status) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    // Cannot fail: tonic escapes the message and the details.
    _ = status.add_header(&mut trailers);
    trailers
}

struct Outlet<'a> {
    pieces: &'a mpsc::Sender<Bytes>,
    stall_timeout: Duration,
    unsent: Bytes,
    /// Whether `unsent` is the rest of a frame that is partly out.
    begun: bool,
}

impl<'a> Outlet<'a> {
    fn new(pieces: &'a mpsc::Sender<Bytes>, stall_timeout: Duration) -> Self {
        Self {
            pieces,
            stall_timeout,
            unsent: Bytes::new(),
            begun: false,
        }
    }

    /// Sends the data of `body`, and returns its trailers.
    async fn copy(&mut self, mut body: Body) -> Result<HeaderMap, Status> {
        while let Some(frame) = body.frame().await {
            match frame?.into_data() {
                Ok(data) => self.unsent = data,
                Err(frame) => return Ok(frame.into_trailers().unwrap_or_default()),
            }
            self.flush().await?;
        }
        Ok(trailers(&Status::ok("")))
    }

    async fn flush(&mut self) -> Result<(), Error> {
        while !self.unsent.is_empty() {
            let room = timeout(self.stall_timeout, self.pieces.reserve()).await;
            let room = room.map_err(|_| Error::Stalled(self.stall_timeout))?;
            room.map_err(|_| Error::Cancelled)?.send(self.next_piece());
            self.begun = !self.unsent.is_empty();
        }
        Ok(())
    }

    fn next_piece(&mut self) -> Bytes {
        if !self.begun && self.unsent.len() <= PIECE_BYTES {
            return std::mem::take(&mut self.unsent);
        }
        // A copy, because a slice stuck in the queue would keep the whole frame alive.
        let piece = Bytes::copy_from_slice(&self.unsent[..self.unsent.len().min(PIECE_BYTES)]);
        self.unsent.advance(piece.len());
        piece
    }

    /// Tells whether what was sent ends between two messages.
    async fn finish_message(mut self) -> bool {
        !self.begun || matches!(timeout(LINGER, self.flush()).await, Ok(Ok(())))
    }
}
