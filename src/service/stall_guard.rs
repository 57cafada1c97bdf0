//! Carries a reply to its reader, and drops it if the reader stalls.
//!
//! hyper does not poll a body while the reader grants no window, so a body can
//! neither time out nor free itself. Here a task owns the reply, and hyper gets
//! only a small queue of pieces.

use std::sync::{Arc, OnceLock, Weak};
use std::{pin::pin, time::Duration};

use bytes::{Buf, Bytes};
use futures_util::{FutureExt, stream, stream::BoxStream};
use http_body::Frame;
use http_body_util::{Full, StreamBody};
use tokio::sync::{mpsc, oneshot};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, body::Body};

use super::{connection::Connection, supervisor::Watch};
use crate::admission::{Account, Direction, Patience};
use crate::api::Error;

const PIECE_BYTES: usize = 64 << 10;
/// A piece up to this size is the whole of a small reply, or the last of a large one.
const UNCHARGED_BYTES: usize = 4 << 10;
/// How long a cut call may take to finish the message that it is sending.
const LINGER: Duration = Duration::from_secs(1);

pub(super) type Chunks = BoxStream<'static, Result<Bytes, Status>>;
/// A reply's last frame. Where the protocol has none that can tell the status, the stream is reset.
pub(super) type Ending = fn(&Status) -> Option<Frame<Bytes>>;

/// Sends `chunks`, each of which must end between two messages, and then the
/// protocol's `ending` for the call's status. The queued pieces are charged to `account`.
pub(super) fn body(
    chunks: Chunks,
    ending: Ending,
    mut watch: Watch,
    account: Option<Arc<Account>>,
) -> Body {
    let (pieces, queue) = mpsc::channel(1);
    let (end, last_frame) = oneshot::channel();
    let mut task = Box::pin(async move {
        let mut outlet = Outlet::new(&pieces, watch.reader_timeout, account.as_ref());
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
        let connection = watch.connection.take();
        drop(watch);
        // A status cannot be told in the middle of a message. Without one, the stream is reset.
        // The rare steps are boxed, or every small call would carry their state.
        let is_whole = !outlet.begun || Box::pin(outlet.finish_message()).await;
        match ending(&status).filter(|_| is_whole) {
            Some(frame) => _ = end.send(frame),
            None => drop(end),
        }
        let charged = outlet.account.filter(|_| outlet.has_charged).cloned();
        drop(outlet);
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
    Body::new(StreamBody::new(data.chain(stream::once(last_frame))))
}

/// A whole reply that is too small to need a guard, or else the reply back.
pub(super) fn at_once(reply: Bytes, watch: &Watch) -> Result<Body, Bytes> {
    if reply.len() > UNCHARGED_BYTES {
        return Err(reply);
    }
    if let Some(observer) = &watch.observer {
        observer.ended(&Status::ok(""));
    }
    Ok(Body::new(Full::new(reply)))
}

/// A piece's charge ends with the piece. A layer that queues copies instead puts
/// one of these among a request's extensions, and charges them through it.
#[derive(Clone, Default)]
pub(crate) struct Copies(Arc<OnceLock<Weak<Account>>>);

impl Copies {
    pub(super) fn belong_to(&self, account: &Arc<Account>) {
        _ = self.0.set(Arc::downgrade(account));
    }

    pub(crate) fn charge(&self, copy: Bytes) -> Bytes {
        charge(self.0.get().and_then(Weak::upgrade).as_ref(), copy)
    }
}

fn charge(account: Option<&Arc<Account>>, piece: Bytes) -> Bytes {
    match account {
        Some(account) if piece.len() > UNCHARGED_BYTES => account.queue(piece),
        _ => piece,
    }
}

/// What hyper has been given cannot be taken back, except by closing the connection.
async fn watch_queued_end(account: Arc<Account>, connection: &Connection) {
    let mut patience = Patience::new(Direction::Reply, None, Some(Arc::clone(&account)));
    if patience.wait(pin!(account.delivered())).await.is_err() {
        let peer = connection.peer;
        tracing::warn!(%peer, "closing a connection for the memory of its unread replies");
        connection.hang_up.abort();
    }
}

struct Outlet<'a> {
    pieces: &'a mpsc::Sender<Bytes>,
    patience: Patience,
    account: Option<&'a Arc<Account>>,
    has_charged: bool,
    unsent: Bytes,
    /// Whether `unsent` is the rest of a chunk that is partly out.
    begun: bool,
}

impl<'a> Outlet<'a> {
    fn new(
        pieces: &'a mpsc::Sender<Bytes>,
        timeout: Option<Duration>,
        account: Option<&'a Arc<Account>>,
    ) -> Self {
        Self {
            pieces,
            patience: Patience::new(Direction::Reply, timeout, account.cloned()),
            account,
            has_charged: false,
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
            let room = self.patience.wait(pin!(self.pieces.reserve())).await?;
            let (room, piece) = (room.or(Err(Error::Cancelled))?, self.next_piece());
            self.has_charged |= piece.len() > UNCHARGED_BYTES;
            self.patience.moved(piece.len());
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

    /// Tells whether the rest of the chunk got out.
    async fn finish_message(&mut self) -> bool {
        self.patience = Patience::new(Direction::Reply, None, None);
        tokio::time::timeout(LINGER, self.flush()).await == Ok(Ok(()))
    }
}
