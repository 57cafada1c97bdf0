//! Bounds what an HTTP/1 connection buffers. tonic passes on none of hyper's settings for that.

use std::task::{Context, Poll, ready};
use std::{io, pin::Pin, pin::pin};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};

/// hyper's buffer grows with the reads that fill it, up to 400 KiB, and stays with its connection.
const MAX_READ: usize = 12 << 10;
/// Allows a head of 16 KiB, with one read of a body before it and one after.
const MAX_HEAD_BYTES: usize = (16 << 10) + 2 * MAX_READ;
const HEAD_TOO_LONG: &[u8] =
    b"HTTP/1.1 431 Request Header Fields Too Large\r\ncontent-length: 0\r\n\r\n";

/// Counts what is read while no request is under way, which can only be the next one's head.
#[derive(Default)]
pub(super) struct Head(usize);

impl Head {
    pub(super) fn poll_read(
        &mut self,
        stream: Pin<&mut (impl AsyncRead + AsyncWrite)>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.0 > MAX_HEAD_BYTES {
            _ = stream.poll_write(cx, HEAD_TOO_LONG);
            return Poll::Ready(Err(io::ErrorKind::InvalidData.into()));
        }
        let start = buf.filled().len();
        ready!(pin!(stream.take(MAX_READ as u64)).poll_read(cx, buf))?;
        self.0 += buf.filled().len() - start;
        Poll::Ready(Ok(()))
    }

    pub(super) fn end(&mut self) {
        self.0 = 0;
    }
}
