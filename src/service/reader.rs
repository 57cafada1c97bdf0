//! Reads the messages of a request: of each first its length, and only then its bytes.

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::{Buf, Bytes};
use http_body::Body as _;
use http_body_util::BodyExt;
use tonic::{Status, body::Body};

use super::{Call, Protocol, envelope::Envelope, http2};
use crate::admission::{self, Account, Permit, StallTimer};
use crate::rpc::{Limits, Method};
use crate::{api::Error, native::heap, wire::Format};

/// A flag for compression, and a big-endian length.
pub(super) const PREFIX_BYTES: usize = 5;
/// How many bytes the transport takes in while they are not being read.
pub(super) const MAX_UNREAD: usize = http2::STREAM_WINDOW as usize;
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
    /// A bare message is there even if the body is empty.
    awaits_bare: bool,
    unread: Bytes,
    /// The latest message, if it was large. Faulting in new pages for the next takes longer than fusing it.
    latest: Option<Bytes>,
    /// What all messages share. Its encoding is that of those that are marked as compressed.
    any: Envelope,
    timer: StallTimer,
}

impl Reader {
    pub(super) fn new(
        body: Body,
        call: &Call,
        account: &Arc<Account>,
        method: &'static Method,
        limits: Limits,
    ) -> Self {
        let timeout = call.supervisor.stall_timeout;
        Self {
            declared: body.size_hint().exact(),
            body,
            protocol: call.protocol,
            awaits_bare: call.protocol.has_bare_request(),
            unread: Bytes::new(),
            latest: None,
            any: Envelope {
                len: 0,
                encoding: call.compression.request,
                format: call.protocol.request_format(),
                method,
                limits,
            },
            timer: StallTimer::new(Some(timeout), Some(Arc::clone(account))),
        }
    }

    pub(super) async fn envelope(&mut self) -> Result<Envelope, Error> {
        let (len, is_compressed) = if std::mem::take(&mut self.awaits_bare) {
            let len = usize::try_from(self.declared.unwrap_or(0)).unwrap_or(usize::MAX);
            // An empty body is the empty message, whatever the headers say.
            (len, len > 0 || self.has_more().await?)
        } else {
            let mut prefix = self.take(PREFIX_BYTES, Vec::new(), "length prefix").await?;
            let is_compressed = self.is_compressed(prefix.get_u8())?;
            (prefix.get_u32() as usize, is_compressed)
        };
        Error::check_size(len, "bytes", self.any.max_len())?;
        let encoding = self.any.encoding.filter(|_| is_compressed);
        Ok(Envelope {
            len,
            encoding,
            ..self.any
        })
    }

    /// `None` once the caller has ended its request.
    pub(super) async fn next_envelope(&mut self) -> Result<Option<Envelope>, Error> {
        match self.awaits_bare || self.has_more().await? {
            true => self.envelope().await.map(Some),
            false => Ok(None),
        }
    }

    /// `permit` covers the envelope's length.
    pub(super) async fn message(
        &mut self,
        envelope: Envelope,
        permit: &mut Permit,
    ) -> Result<Bytes, Error> {
        if self.protocol.has_bare_request() && self.declared.is_none() {
            return Box::pin(self.read_to_end(envelope, permit)).await;
        }
        let len = envelope.len;
        let buffer = (self.latest.take()).map_or_else(|| heap::buffer(len), Vec::from);
        let message = self.take(len, buffer, "message").await?;
        self.latest = (len > TURN_BYTES).then(|| message.clone());
        Ok(message)
    }

    /// The message of a request that has only one.
    pub(super) async fn only_message(
        &mut self,
        envelope: Envelope,
        permit: &mut Permit,
    ) -> Result<Bytes, Error> {
        let message = self.message(envelope, permit).await?;
        match self.has_more().await? {
            true => Err(Error::malformed("more bytes follow its one message")),
            false => Ok(message),
        }
    }

    fn is_compressed(&self, flag: u8) -> Result<bool, Error> {
        match flag {
            0 => Ok(false),
            1 if self.any.encoding.is_some() => Ok(true),
            1 => {
                let [header, _] = self.protocol.encoding_headers();
                Err(Error::Malformed(format!(
                    "it is compressed, but has no {header}"
                )))
            }
            b'{' if self.any.format == Format::Json => {
                let cause = "it must follow a 0 and its length in 4 bytes, unless it is sent as application/json";
                Err(Error::InvalidJson(cause.to_owned()))
            }
            _ => Err(Error::Malformed(format!("its compression flag is {flag}"))),
        }
    }

    /// Reads a body that declares no length, and reserves each doubling of its buffer first.
    async fn read_to_end(
        &mut self,
        envelope: Envelope,
        permit: &mut Permit,
    ) -> Result<Bytes, Error> {
        let (mut message, max_len, beside) = (Vec::new(), envelope.max_len(), permit.in_use());
        while self.has_more().await? {
            let piece = self.unread.split_to(self.unread.len().min(TURN_BYTES));
            self.timer.moved(piece.len());
            give_way().await;
            let (needed, held) = (message.len() + piece.len(), message.capacity());
            Error::check_size(needed, "bytes or more", max_len)?;
            if needed > held {
                let len = needed.max(2 * held).min(max_len);
                permit.grow(len - held, MAX_UNREAD).await?;
                message.reserve_exact(len - message.len());
            }
            message.extend_from_slice(&piece);
        }
        message.shrink_to_fit();
        permit.keep_for_reuse(beside + message.len());
        Ok(message.into())
    }

    /// Waits until more comes, or the caller has ended its request. A request that is cut is an error.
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
                    .map_err(|status| cause(&status))?
                    .into_data()
                    .unwrap_or_default();
            }
            Ok(true)
        };
        self.timer.wait(pin!(wait)).await?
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
            self.timer.moved(count);
            if taken.len() / TURN_BYTES > (taken.len() - count) / TURN_BYTES {
                give_way().await;
            }
        }
        Ok(taken.into())
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.body));
    }
}

/// A layer that decodes the body gives its own error as the source. Any other failure is the connection's.
fn cause(status: &Status) -> Error {
    let source = std::error::Error::source(status).and_then(|it| it.downcast_ref());
    source.cloned().unwrap_or(Error::Cancelled)
}

async fn give_way() {
    admission::give_way();
    tokio::task::yield_now().await;
}
