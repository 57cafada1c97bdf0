//! A connection that closes gently, and closes when its peer stays silent or it is hung up.
//!
//! HTTP/2 keepalive starts only after the handshake, so without this a peer that never completes
//! one would hold its socket for ever. HTTP/1 has no keepalive at all. There, signs of life are a
//! running call and a reply that gets out, but not reading: headers could trickle in without end.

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
use tokio_util::{either::Either, task::TaskTracker};
use tonic::transport::server::Connected;

use super::{http1, registry::Entry, tls::Tls};
use crate::{admission::Peer, service::Connection};

/// Up to this much reaches the peer without its help. Of more, a part may be on its way for long.
const QUIET_BYTES: usize = 16 << 10;
const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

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

pub(in crate::server) struct Socket {
    stream: Either<Stream, Box<TlsStream<Stream>>>,
    connection: Arc<Connection>,
    entry: Entry,
    max_silence: Duration,
    expiry: Pin<Box<Sleep>>,
    /// The part that has yet to come, if the peer speaks HTTP/2.
    preface: &'static [u8],
    head: http1::Head,
    /// Since it was last marked busy.
    written: usize,
}

impl Socket {
    pub(super) async fn open(
        (stream, peer): Accepted,
        entry: Entry,
        max_silence: Duration,
        tls: Option<Tls>,
    ) -> io::Result<Self> {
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
                peer: peer.map_or(Peer::Unix(entry.key), Peer::Tcp),
                certificate,
                hang_up: entry.hang_up.clone(),
                http1_calls: OnceLock::new(),
            }),
            entry,
            max_silence,
            expiry: Box::pin(sleep(max_silence)),
            preface: HTTP2_PREFACE,
            head: http1::Head::default(),
            written: 0,
        })
    }

    fn is_http1(&self) -> bool {
        self.connection.http1_calls.get().is_some()
    }

    fn note_read(&mut self, bytes: &[u8]) {
        let (expected, rest) = self.preface.split_at(bytes.len().min(self.preface.len()));
        self.preface = rest;
        match bytes.starts_with(expected) {
            true => self.note_life(),
            false => self.begin_http1(),
        }
    }

    fn begin_http1(&self) {
        _ = self.connection.http1_calls.set(TaskTracker::new());
        match &self.stream {
            Either::Left(plain) => plain.limit_unsent(),
            Either::Right(tls) => tls.get_ref().0.limit_unsent(),
        }
    }

    fn is_running_http1_call(&self) -> bool {
        (self.connection.http1_calls.get()).is_some_and(|calls| !calls.is_empty())
    }

    fn note_life(&mut self) {
        let expiry = Instant::now() + self.max_silence;
        self.expiry.as_mut().reset(expiry);
    }

    fn is_over(&mut self, cx: &mut Context<'_>) -> bool {
        while self.expiry.poll_unpin(cx).is_ready() {
            if !self.is_running_http1_call() {
                return true;
            }
            self.note_life();
        }
        self.entry.hung_up.poll_unpin(cx).is_ready()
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
        let start = buf.filled().len();
        let poll = if self.is_http1() {
            if self.is_running_http1_call() {
                self.head.end();
            }
            let this = &mut *self;
            this.head.poll_read(Pin::new(&mut this.stream), cx, buf)
        } else {
            let poll = Pin::new(&mut self.stream).poll_read(cx, buf);
            poll.map_ok(|()| self.note_read(&buf.filled()[start..]))
        };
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
            if self.is_http1() {
                self.head.end();
                self.note_life();
            }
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

impl Connected for Socket {
    type ConnectInfo = Arc<Connection>;

    fn connect_info(&self) -> Arc<Connection> {
        Arc::clone(&self.connection)
    }
}
