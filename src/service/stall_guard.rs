//! Carries a reply to its reader, and drops it if the reader stalls.
//!
//! hyper does not poll a body while the reader grants no window, so a body can
//! neither time out nor free itself. Here a task owns the reply, and hyper gets
//! only a small queue of pieces.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use http::Response;
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, body::Body};

use super::ending::{self, End};
use super::{Call, Connection, encoder::Chunks};
use crate::admission::{Account, StallTimer};
use crate::api::Error;

const PIECE_BYTES: usize = 64 << 10;
/// A piece up to this size is the whole of a small reply, or the last of a large one.
pub(super) const UNCHARGED_BYTES: usize = 4 << 10;
/// How long a cut call may take to finish the message that it is sending.
const LINGER: Duration = Duration::from_secs(1);

/// A piece's charge ends with the piece. A layer that queues copies instead
/// finds the account among the extensions, as a `Weak`, and [charges](charge) them.
pub(super) fn response(call: Call, chunks: Chunks, account: Arc<Account>) -> Response<Body> {
    let (protocol, encoding, weak) = (
        call.protocol,
        call.compression.reply,
        Arc::downgrade(&account),
    );
    let mut response = protocol.response(body(call, chunks, Some(account)), encoding);
    response.extensions_mut().insert(weak);
    response
}

/// Sends `chunks`, and then the call's status. The queued pieces are charged to `account`.
pub(super) fn body(mut call: Call, mut chunks: Chunks, account: Option<Arc<Account>>) -> Body {
    let (pieces, queue) = mpsc::channel(1);
    let (end, ended) = oneshot::channel();
    let mut task = Box::pin(async move {
        let timeout = call.supervisor.reader_timeout;
        let mut sender = Sender {
            pieces: &pieces,
            timer: StallTimer::new(timeout, account.clone()),
            account: account.as_ref(),
            has_charged: false,
            unsent: Bytes::new(),
            begun: false,
            has_stalled: false,
        };
        let result = {
            let copy = pin!(sender.copy(&mut chunks, &call));
            tokio::select! {
                biased;
                result = call.run(copy) => result,
                () = pieces.closed() => Err(Error::Cancelled.into()),
            }
        };
        let status = result.err().unwrap_or_else(|| Status::ok(""));
        let (protocol, connection) = (call.protocol, call.connection.take());
        call.end(&status);
        // A status cannot be told in the middle of a message. Without one, the stream is reset.
        // The rare steps are boxed, or every small call would carry their state.
        let is_whole = !sender.begun || Box::pin(sender.finish_message()).await;
        // The chunks hold the call's memory, which covers what is unsent. So they go last.
        sender.unsent = Bytes::new();
        drop(chunks);
        _ = end.send(match is_whole {
            true => protocol.end(&status),
            false => End::Break,
        });
        let charged = sender.account.filter(|_| sender.has_charged).cloned();
        drop(sender);
        drop(pieces);
        if let (Some(account), Some(connection)) = (charged, connection) {
            Box::pin(watch_queued_end(account, &connection)).await;
        }
    });
    // Most replies are one ready piece, and need no task.
    if task.as_mut().now_or_never().is_none() {
        tokio::spawn(task);
    }
    let data = ReceiverStream::new(queue).map(|piece| Ok(Frame::data(piece)));
    Body::new(StreamBody::new(data.chain(ending::frames(ended))))
}

pub(crate) fn charge(account: Option<&Arc<Account>>, piece: Bytes) -> Bytes {
    match account {
        Some(account) if piece.len() > UNCHARGED_BYTES => account.queue(piece),
        _ => piece,
    }
}

/// What hyper has been given cannot be taken back, except by closing the connection.
async fn watch_queued_end(account: Arc<Account>, connection: &Connection) {
    let mut timer = StallTimer::new(None, Some(Arc::clone(&account)));
    if timer.wait(pin!(account.delivered())).await.is_err() {
        let peer = connection.peer;
        tracing::warn!(%peer, "closing a connection for the memory of its unread replies");
        connection.hang_up.abort();
    }
}

struct Sender<'a> {
    pieces: &'a mpsc::Sender<Bytes>,
    timer: StallTimer,
    account: Option<&'a Arc<Account>>,
    has_charged: bool,
    unsent: Bytes,
    /// Whether `unsent` is the rest of a chunk that is partly out.
    begun: bool,
    has_stalled: bool,
}

impl Sender<'_> {
    async fn copy(&mut self, chunks: &mut Chunks, call: &Call) -> Result<(), Status> {
        while let Some(chunk) = chunks.next().await.transpose()? {
            (call.observer.as_ref()).inspect(|it| it.sent_moves(chunk.moves));
            self.unsent = chunk.bytes;
            self.flush().await?;
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<(), Error> {
        while !self.unsent.is_empty() {
            let room = self.timer.wait(pin!(self.pieces.reserve())).await;
            let room = room.inspect_err(|_| self.has_stalled = true)?;
            let (room, piece) = (room.or(Err(Error::Cancelled))?, self.next_piece());
            self.has_charged |= piece.len() > UNCHARGED_BYTES;
            self.timer.moved(piece.len());
            room.send(charge(self.account, piece));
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

    /// Tells whether the rest of the chunk got out. A reader that has stalled is not waited for again.
    async fn finish_message(&mut self) -> bool {
        self.timer = StallTimer::new(None, None);
        !self.has_stalled && tokio::time::timeout(LINGER, self.flush()).await == Ok(Ok(()))
    }
}
