//! Reads the messages of a request: of each first its length, and only then its bytes.

use std::{pin::pin, time::Duration};

use bytes::{Buf, Bytes};
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::body::Body;

use super::protocol::Protocol;
use crate::admission::{self, Envelope, Inbox, Patience};
use crate::wire::{Encoding, Format};
use crate::{api::Error, native::heap};

/// A flag for compression, and a big-endian length.
pub(super) const PREFIX_BYTES: usize = 5;

/// A larger window lets an upload arrive in bursts that hold up small calls.
pub(super) const STREAM_WINDOW: u32 = 512 << 10;
/// An upload yields its thread and its core after this much. A busy worker would
/// otherwise go for milliseconds without looking at other sockets.
const TURN_BYTES: usize = 128 << 10;

/// How long the rest of a refused upload is read and thrown away.
const LINGER: Duration = Duration::from_millis(500);

/// Dropping an unfinished upload resets its stream right behind the refusal.
/// HAProxy 2.6 then passes on only the reset.
pub(crate) fn discard(mut body: Body) {
    if !body.is_end_stream()
        && let Ok(runtime) = tokio::runtime::Handle::try_current()
    {
        let read = async move { while let Some(Ok(_)) = body.frame().await {} };
        runtime.spawn(tokio::time::timeout(LINGER, read));
    }
}

pub(super) struct Reader {
    body: Body,
    protocol: Protocol,
    /// The whole body's length, if its headers tell it.
    declared: Option<u64>,
    unread: Bytes,
    /// The latest message, if it was large. Faulting in new pages for the next takes longer than fusing it.
    latest: Option<Bytes>,
    /// That of the messages that are marked as compressed.
    encoding: Option<Encoding>,
    patience: Patience,
}

impl Inbox for Reader {
    const MAX_UNREAD: usize = STREAM_WINDOW as usize;

    fn is_sized(&self) -> bool {
        self.declared.is_some() || !matches!(self.protocol, Protocol::ConnectUnary(_))
    }

    async fn envelope(&mut self) -> Result<Envelope, Error> {
        let format = self.protocol.format();
        if let Protocol::ConnectUnary(_) = self.protocol {
            let len = usize::try_from(self.declared.unwrap_or(0)).unwrap_or(usize::MAX);
            // An empty body is the empty message, whatever the headers say.
            let is_empty = len == 0 && !self.has_more().await?;
            let encoding = self.encoding.filter(|_| !is_empty);
            return Ok(Envelope {
                len,
                encoding,
                format,
            });
        }
        let mut prefix = self.take(PREFIX_BYTES, Vec::new(), "length prefix").await?;
        let encoding = match (prefix.get_u8(), self.encoding) {
            (0, _) => None,
            (1, Some(encoding)) => Some(encoding),
            (1, None) => {
                let [header, _] = self.protocol.encoding_headers();
                return Err(Error::malformed(format!(
                    "it is compressed, but has no {header}"
                )));
            }
            (b'{', _) if format == Format::Json => {
                let cause = "in a stream it must follow a 0 and its length in 4 bytes, as `buf curl` sends it";
                return Err(Error::InvalidJson(cause.to_owned()));
            }
            (flag, _) => return Err(Error::malformed(format!("its compression flag is {flag}"))),
        };
        let len = prefix.get_u32() as usize;
        Ok(Envelope {
            len,
            encoding,
            format,
        })
    }

    async fn message(&mut self, len: usize) -> Result<Bytes, Error> {
        self.patience.begin_message();
        let buffer = self
            .latest
            .take()
            .map_or_else(|| heap::buffer(len), Vec::from);
        let message = self.take(len, buffer, "message").await?;
        self.latest = (len > TURN_BYTES).then(|| message.clone());
        Ok(message)
    }

    async fn has_more(&mut self) -> Result<bool, Error> {
        if !self.unread.is_empty() {
            return Ok(true);
        }
        let wait = async {
            while self.unread.is_empty() {
                let Some(frame) = self.body.frame().await else {
                    self.body = Body::empty();
                    return Ok(false);
                };
                self.unread = frame
                    .map_err(|_| Error::Cancelled)?
                    .into_data()
                    .unwrap_or_default();
            }
            Ok(true)
        };
        self.patience.wait(pin!(wait)).await?
    }

    async fn arrived(&mut self) -> Bytes {
        let piece = self.unread.split_to(self.unread.len().min(TURN_BYTES));
        self.patience.moved(piece.len());
        admission::give_way();
        tokio::task::yield_now().await;
        piece
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.body));
    }
}

impl Reader {
    pub(super) fn new(
        body: Body,
        protocol: Protocol,
        encoding: Option<Encoding>,
        patience: Patience,
    ) -> Self {
        Self {
            declared: body.size_hint().exact(),
            body,
            protocol,
            unread: Bytes::new(),
            latest: None,
            encoding,
            patience,
        }
    }

    async fn take(&mut self, len: usize, mut taken: Vec<u8>, what: &str) -> Result<Bytes, Error> {
        taken.clear();
        taken.shrink_to(len);
        taken.reserve_exact(len);
        while taken.len() < len {
            if !self.has_more().await? {
                let cause = format!("its {what} ends after {} of {len} bytes", taken.len());
                return Err(Error::Malformed(cause));
            }
            let count = self.unread.len().min(len - taken.len());
            taken.extend_from_slice(&self.unread[..count]);
            self.unread.advance(count);
            self.patience.moved(count);
            if taken.len() / TURN_BYTES > (taken.len() - count) / TURN_BYTES {
                admission::give_way();
                tokio::task::yield_now().await;
            }
        }
        Ok(taken.into())
    }
}
