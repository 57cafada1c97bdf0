//! A connection that closes gently, and closes when its peer stays silent or it is hung up.
//!
//! HTTP/2 keepalive starts only after the handshake, so without this a peer
//! that never completes one would hold its socket for ever.

use std::future::{Pending, pending};
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{sync::Arc, time::Duration};

use futures_util::future::{Abortable, FutureExt, abortable};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};
use tonic::transport::server::Connected;

use super::registry::{Entry, Registry};
use crate::service::Connection;

/// Up to this much reaches the peer without its help. Of more, a part may be on its way for long.
const QUIET_BYTES: usize = 16 << 10;

pub(in crate::server) struct Socket {
    stream: TcpStream,
    connection: Arc<Connection>,
    entry: Entry,
    max_silence: Duration,
    expiry: Pin<Box<Sleep>>,
    hung_up: Abortable<Pending<()>>,
    /// Since it was last marked busy.
    written: usize,
}

impl Socket {
    /// `None` if the registry is full.
    pub(super) fn new(
        stream: TcpStream,
        registry: &Arc<Registry>,
        max_silence: Duration,
    ) -> io::Result<Option<Self>> {
        // tonic leaves this to whoever accepts. Nagle's algorithm costs a call 40 ms.
        stream.set_nodelay(true)?;
        let (peer, (hung_up, hang_up)) = (stream.peer_addr()?, abortable(pending()));
        Ok(registry.enter(hang_up.clone()).map(|entry| Self {
            stream,
            connection: Arc::new(Connection { peer, hang_up }),
            entry,
            max_silence,
            expiry: Box::pin(sleep(max_silence)),
            hung_up,
            written: 0,
        }))
    }

    fn is_over(&mut self, cx: &mut Context<'_>) -> bool {
        self.expiry.poll_unpin(cx).is_ready() || self.hung_up.poll_unpin(cx).is_ready()
    }

    fn unless_over<T>(
        &mut self,
        poll: Poll<io::Result<T>>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<T>> {
        if poll.is_pending() && self.is_over(cx) {
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        poll
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_read(cx, buf);
        if poll.is_ready() {
            let expiry = Instant::now() + self.max_silence;
            self.expiry.as_mut().reset(expiry);
        }
        self.unless_over(poll, cx)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(buf)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut self.stream).poll_write_vectored(cx, bufs);
        if let Poll::Ready(Ok(len)) = poll {
            self.written += len;
            if self.written > QUIET_BYTES {
                self.written = 0;
                self.entry.mark_busy();
            }
        }
        self.unless_over(poll, cx)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    /// Waits for the peer to close too. Otherwise its next frame would draw a
    /// TCP reset, which discards the end of a reply that it has yet to read.
    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_shutdown(cx))?;
        let mut discarded = [0; 1024];
        while !self.is_over(cx) {
            let mut buf = ReadBuf::new(&mut discarded);
            ready!(Pin::new(&mut self.stream).poll_read(cx, &mut buf))?;
            if buf.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}

impl Connected for Socket {
    type ConnectInfo = Arc<Connection>;

    fn connect_info(&self) -> Arc<Connection> {
        Arc::clone(&self.connection)
    }
}
