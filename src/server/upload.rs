//! Reads the one message of a request: first its length, and only then its bytes.

use std::time::Duration;

use bytes::{Buf, Bytes};
use http_body_util::BodyExt;
use tonic::body::Body;

use super::{compression::Encoding, turns};
use crate::{api::Error, native::heap};

/// A flag for compression, and a big-endian length.
pub(super) const PREFIX_BYTES: usize = 5;

/// An upload yields its thread and its core after this much. A busy worker would
/// otherwise go for milliseconds without looking at other sockets.
const TURN_BYTES: usize = 128 << 10;

/// A message whose prefix has arrived.
pub(super) struct Upload {
    pub(super) len: usize,
    /// Set if this message is compressed.
    pub(super) encoding: Option<Encoding>,
    reader: Reader,
}

impl Upload {
    pub(super) async fn begin(
        body: Body,
        encoding: Option<Encoding>,
        stall_timeout: Duration,
    ) -> Result<Self, Error> {
        let mut reader = Reader {
            body,
            unread: Bytes::new(),
            stall_timeout,
        };
        let mut prefix = reader.take(PREFIX_BYTES, "length prefix").await?;
        let encoding = match (prefix.get_u8(), encoding) {
            (0, _) => None,
            (1, Some(encoding)) => Some(encoding),
            (1, None) => {
                return Err(Error::malformed(
                    "it is compressed, but has no grpc-encoding",
                ));
            }
            (flag, _) => return Err(Error::malformed(format!("its compression flag is {flag}"))),
        };
        let len = prefix.get_u32() as usize;
        Ok(Self {
            len,
            encoding,
            reader,
        })
    }

    pub(super) async fn finish(mut self) -> Result<Bytes, Error> {
        let message = self.reader.take(self.len, "message").await?;
        if self.reader.fill().await? {
            return Err(Error::malformed("more bytes follow its one message"));
        }
        Ok(message)
    }
}

struct Reader {
    body: Body,
    unread: Bytes,
    stall_timeout: Duration,
}

impl Reader {
    /// Waits for unread bytes. False at the end of the request.
    async fn fill(&mut self) -> Result<bool, Error> {
        let wait = async {
            while self.unread.is_empty() {
                let Some(frame) = self.body.frame().await else {
                    return Ok(false);
                };
                self.unread = frame
                    .map_err(|_| Error::Cancelled)?
                    .into_data()
                    .unwrap_or_default();
            }
            Ok(true)
        };
        let waited = tokio::time::timeout(self.stall_timeout, wait).await;
        waited.unwrap_or(Err(Error::Stalled(self.stall_timeout)))
    }

    async fn take(&mut self, len: usize, what: &str) -> Result<Bytes, Error> {
        let mut taken = heap::buffer(len);
        while taken.len() < len {
            if !self.fill().await? {
                let cause = format!("its {what} ends after {} of {len} bytes", taken.len());
                return Err(Error::Malformed(cause));
            }
            let count = self.unread.len().min(len - taken.len());
            taken.extend_from_slice(&self.unread[..count]);
            self.unread.advance(count);
            if taken.len() / TURN_BYTES > (taken.len() - count) / TURN_BYTES {
                turns::give_way();
                tokio::task::yield_now().await;
            }
        }
        Ok(taken.into())
    }
}
