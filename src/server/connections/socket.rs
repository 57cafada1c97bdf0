//! A connection that closes gently, and closes when its peer stays silent.
//!
//! hyper's timers start only after the handshake, and none runs while an HTTP/1 reply is not
//! read. There, a running call and a reply that gets out are signs of life too. Nor can hyper
//! tell an idle HTTP/1 connection from a slow head, so it times the first and this the second.

use std::io::{self, IoSlice};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep, sleep};
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;

use super::registry::Entry;
use super::tls::{Failure, Tls};
use crate::{admission::Peer, service::Connection};

/// Up to this much reaches the peer without its help. Of more, a part may be on its way for long.
const QUIET_BYTES: usize = 16 << 10;
/// From the first byte of an HTTP/1 request to the end of its head.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);

/// A TCP or Unix socket.
pub(super) trait Transport: AsyncRead + AsyncWrite + Send + Unpin {
    /// For a connection that speaks HTTP/1.
    fn limit_unsent(&self) {}
}

impl Transport for TcpStream {
    /// Linux would take megabytes at a time, and a slow reader's progress would not show.
    #[cfg(target_os = "linux")]
    fn limit_unsent(&self) {
        _ = socket2::SockRef::from(self).set_tcp_notsent_lowat(128 << 10);
    }
}

pub(super) type Stream = Box<dyn Transport>;
/// A new connection, and its peer if that has an address.
pub(super) type Accepted = (Stream, Option<SocketAddr>);

pub(super) struct Socket {
    stream: Either<Stream, Box<TlsStream<Stream>>>,
    pub(super) connection: Arc<Connection>,
    entry: Entry,
    max_silence: Duration,
    expiry: Pin<Box<Sleep>>,
    head: Head,
    has_written: bool,
    has_limited_unsent: bool,
    /// Since it was last marked busy.
    written: usize,
}

/// The next HTTP/1 request's.
enum Head {
    Absent,
    /// Most arrive whole, and need no timer.
    Begun,
    Slow(Pin<Box<Sleep>>),
}

impl Socket {
    pub(super) async fn open(
        stream: Stream,
        peer: Peer,
        entry: Entry,
        max_silence: Duration,
        tls: Option<Tls>,
    ) -> Result<Self, Failure> {
        let (stream, certificate) = match tls {
            Some(tls) => {
                let (stream, certificate) = Box::pin(tls.accept(stream)).await?;
                (Either::Right(Box::new(stream)), certificate)
            }
            None => (Either::Left(stream), None),
        };
        Ok(Self {
            stream,
            connection: Arc::new(Connection {
                peer,
                is_past_limit: entry.is_past_limit,
                certificate,
                hang_up: entry.hang_up.clone(),
                http1_calls: OnceLock::new(),
            }),
            entry,
            max_silence,
            expiry: Box::pin(sleep(max_silence)),
            head: Head::Absent,
            has_written: false,
            has_limited_unsent: false,
            written: 0,
        })
    }

    fn note_read(&mut self) {
        self.note_life();
        // HTTP/2 answers the first bytes at once.
        let may_be_http1 = self.connection.http1_calls.get().is_some() || !self.has_written;
        if self.is_in_use() {
            self.head = Head::Absent;
        } else if may_be_http1 && let Head::Absent = self.head {
            self.head = Head::Begun;
        }
    }

    fn is_in_use(&self) -> bool {
        (self.connection.http1_calls.get()).is_some_and(|calls| !calls.is_empty())
    }

    fn is_head_late(&mut self, cx: &mut Context<'_>) -> bool {
        if self.is_in_use() {
            self.head = Head::Absent;
        } else if let Head::Begun = self.head {
            self.head = Head::Slow(Box::pin(sleep(HEAD_TIMEOUT.min(self.max_silence))));
        }
        match &mut self.head {
            Head::Slow(end) => end.poll_unpin(cx).is_ready(),
            _ => false,
        }
    }

    fn note_written(&mut self, len: usize) {
        (self.head, self.has_written) = (Head::Absent, true);
        if self.connection.http1_calls.get().is_some() {
            self.note_life();
            match &self.stream {
                _ if self.has_limited_unsent => {}
                Either::Left(plain) => plain.limit_unsent(),
                Either::Right(tls) => tls.get_ref().0.limit_unsent(),
            }
            self.has_limited_unsent = true;
        }
        self.written += len;
        if self.written > QUIET_BYTES {
            self.written = 0;
            self.entry.mark_busy();
        }
    }

    fn note_life(&mut self) {
        let expiry = Instant::now() + self.max_silence;
        self.expiry.as_mut().reset(expiry);
    }

    fn is_over(&mut self, cx: &mut Context<'_>) -> bool {
        while self.expiry.poll_unpin(cx).is_ready() {
            if !self.is_in_use() {
                return true;
            }
            self.note_life();
        }
        false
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
        let poll = poll.map_ok(|()| self.note_read());
        if poll.is_pending() && self.is_head_late(cx) {
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        match self.connection.http1_calls.get() {
            Some(_) => poll,
            None => self.unless_over(poll, cx),
        }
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
            self.note_written(len);
        }
        self.unless_over(poll, cx)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_flush(cx);
        self.unless_over(poll, cx)
    }

    /// Waits for the peer to close too. Otherwise its next frame would draw a
    /// TCP reset, which discards the end of a reply that it has yet to read.
    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let poll = Pin::new(&mut self.stream).poll_shutdown(cx);
        ready!(self.unless_over(poll, cx))?;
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
