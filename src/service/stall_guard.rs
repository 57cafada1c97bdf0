//! Carries a reply to its reader, and drops it if the reader stalls.
//!
//! hyper does not poll a body while the reader grants no window, so a body can
//! neither time out nor free itself. Here a task owns the reply, and hyper gets
//! only a small queue of pieces.

use std::{pin::pin, time::Duration};

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, stream, stream::BoxStream};
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, body::Body};

use super::supervisor::Watch;
use crate::api::Error;

/// Each piece that the reader takes counts as progress.
const PIECE_BYTES: usize = 64 << 10;
/// How long a cut call may take to finish the message that it is sending.
const LINGER: Duration = Duration::from_secs(1);

pub(super) type Chunks = BoxStream<'static, Result<Bytes, Status>>;

/// Sends `chunks`, each of which must end between two messages, and then the
/// protocol's `ending` for the call's status.
pub(super) fn body(chunks: Chunks, ending: fn(&Status) -> Frame<Bytes>, watch: Watch) -> Body {
    let (pieces, queue) = mpsc::channel(1);
    let (end, last_frame) = oneshot::channel();
    let mut task = Box::pin(async move {
        let mut outlet = Outlet::new(&pieces, watch.stall_timeout);
        let result = {
            let copy = pin!(outlet.copy(chunks));
            tokio::select! {
                biased;
                result = watch.over(copy) => result,
                () = pieces.closed() => Err(Error::Cancelled.into()),
            }
        };
        let status = result.err().unwrap_or_else(|| Status::ok(""));
        if let Some(observer) = &watch.observer {
            observer.ended(&status);
        }
        drop(watch);
        // A status cannot be told in the middle of a message. Without one, the stream is reset.
        if outlet.finish_message().await {
            _ = end.send(ending(&status));
        }
    });
    // Most replies are one ready piece, and need no task.
    if task.as_mut().now_or_never().is_none() {
        tokio::spawn(task);
    }
    let data = ReceiverStream::new(queue).map(|piece| Ok(Frame::data(piece)));
    Body::new(StreamBody::new(data.chain(stream::once(last_frame))))
}

struct Outlet<'a> {
    pieces: &'a mpsc::Sender<Bytes>,
    stall_timeout: Duration,
    unsent: Bytes,
    /// Whether `unsent` is the rest of a chunk that is partly out.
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

    async fn copy(&mut self, mut chunks: Chunks) -> Result<(), Status> {
        while let Some(chunk) = chunks.next().await {
            self.unsent = chunk?;
            self.flush().await?;
        }
        Ok(())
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
        // A copy, because a slice stuck in the queue would keep the whole chunk alive.
        let piece = Bytes::copy_from_slice(&self.unsent[..self.unsent.len().min(PIECE_BYTES)]);
        self.unsent.advance(piece.len());
        piece
    }

    /// Tells whether what was sent ends between two messages.
    async fn finish_message(mut self) -> bool {
        !self.begun || matches!(timeout(LINGER, self.flush()).await, Ok(Ok(())))
    }
}
