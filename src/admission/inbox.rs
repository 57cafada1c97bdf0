//! A call's request, as a protocol hands it over.

use bytes::Bytes;

use super::job::Job;
use crate::api::Error;
use crate::rpc::{Forecast, Limits};
use crate::wire::{Encoding, Format, json};

/// How many times its size a compressed message is expected to inflate to.
const INFLATION: usize = 4;

/// A request that is not yet read. A message's size is told before its bytes are taken.
pub(crate) trait Inbox: Send {
    /// How many bytes the transport takes in while they are not being read.
    const MAX_UNREAD: usize;

    /// False for a request that is one message, whose size shows only at its end.
    fn is_sized(&self) -> bool;

    /// Unless the request is sized, the length is 0.
    fn envelope(&mut self) -> impl Future<Output = Result<Envelope, Error>> + Send;

    /// The message of the latest envelope.
    fn message(&mut self, len: usize) -> impl Future<Output = Result<Bytes, Error>> + Send;

    /// Waits until more comes, or the caller has ended its request. A request that is cut is an error.
    fn has_more(&mut self) -> impl Future<Output = Result<bool, Error>> + Send;

    /// Takes what has come of a request that is not sized.
    fn arrived(&mut self) -> impl Future<Output = Bytes> + Send;
}

/// What is known of a message before it is read.
#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    pub(crate) len: usize,
    /// Set if the message is compressed.
    pub(crate) encoding: Option<Encoding>,
    pub(crate) format: Format,
}

impl Envelope {
    /// The most bytes in such a message, as sent and as inflated.
    pub(super) fn max_len(self, limits: Limits) -> usize {
        match self.format {
            Format::Protobuf => limits.max_bytes(),
            Format::Json => json::MAX_BYTES,
        }
    }

    /// The memory that the message may need beside its own bytes.
    pub(super) fn later(self, forecast: Forecast) -> usize {
        let inflated = self.encoding.map(|_| INFLATION * self.len);
        let plain = inflated.unwrap_or(self.len);
        inflated.unwrap_or(0)
            + match self.format {
                Format::Protobuf => forecast.memory(plain),
                Format::Json => json::GROWTH * plain + forecast.memory(json::most_numbers(plain)),
            }
    }
}

/// Reads a request that is not sized, and reserves each doubling of its buffer first.
pub(super) async fn read_to_end<I: Inbox>(
    inbox: &mut I,
    envelope: Envelope,
    limits: Limits,
    forecast: Forecast,
    job: &mut Job,
) -> Result<Bytes, Error> {
    let (mut message, max_len) = (Vec::new(), envelope.max_len(limits));
    // Each expects the most, or several would grow until none could finish.
    let longest = Envelope {
        len: max_len,
        ..envelope
    };
    while inbox.has_more().await? {
        let piece = inbox.arrived().await;
        let (needed, held) = (message.len() + piece.len(), message.capacity());
        Error::check_size(needed, "bytes or more", max_len)?;
        if needed > held {
            let len = needed.max(2 * held).min(max_len);
            let later = max_len - len + longest.later(forecast);
            job.grow_in_upload(len - held, later, I::MAX_UNREAD).await?;
            message.reserve_exact(len - message.len());
        }
        message.extend_from_slice(&piece);
    }
    message.shrink_to_fit();
    job.keep_for_reuse(message.len());
    Ok(message.into())
}
