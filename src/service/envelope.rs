//! What is known of a request's message before it is read, and its way from there to plain protobuf.

use bytes::Bytes;

use crate::admission::{Lane, Permit};
use crate::api::{Checkpoint, Error};
use crate::rpc::{Limits, Method};
use crate::wire::{Encoding, Format, json};

/// What it takes to inflate or transcode a byte, and to count it.
const STEPS_PER_BYTE: usize = 10;
const COUNTING_STEPS: usize = 2;
/// The least that inflating waits for.
const FIRST_BYTES: usize = 512 << 10;

#[derive(Clone, Copy)]
pub(super) struct Envelope {
    /// 0 for a body that does not declare its length.
    pub(super) len: usize,
    /// Set if the message is compressed.
    pub(super) encoding: Option<Encoding>,
    pub(super) format: Format,
    pub(super) method: &'static Method,
    pub(super) limits: Limits,
}

impl Envelope {
    /// The most bytes in such a message, as sent and as inflated.
    pub(super) fn max_len(self) -> usize {
        match self.format {
            Format::Protobuf => self.limits.max_bytes(),
            Format::Json => json::MAX_BYTES,
        }
    }

    /// Inflates and transcodes `message`, and lets `plan` count it in the lane that its size calls for.
    pub(super) async fn count<T: Send + 'static>(
        self,
        mut message: Bytes,
        mut permit: Permit,
        plan: impl FnOnce(Bytes, Limits, Checkpoint) -> Result<T, Error> + Send + 'static,
    ) -> Result<(T, Permit), Error> {
        if let Some(encoding) = self.encoding {
            (message, permit) = Box::pin(self.inflate(message, encoding, permit)).await?;
        }
        if self.format == Format::Json {
            (message, permit) = Box::pin(self.transcode(message, permit)).await?;
        }
        permit.enter(COUNTING_STEPS * message.len()).await?;
        (permit.run(move |_, checkpoint| plan(message, self.limits, checkpoint))).await
    }

    /// Starts in the lane that the compressed size suggests, and with the memory that is free.
    /// If it outgrows either, it starts again with more: waiting halfway would hold up a slot.
    async fn inflate(
        self,
        message: Bytes,
        encoding: Encoding,
        mut permit: Permit,
    ) -> Result<(Bytes, Permit), Error> {
        let mut len = message.len();
        loop {
            let lane = Lane::for_steps(STEPS_PER_BYTE * len);
            let cap = (lane.max_steps() / STEPS_PER_BYTE).min(self.max_len());
            let message = message.clone();
            let attempt = move |permit: &mut Permit, checkpoint: Checkpoint| {
                let (held, mut reached) = (permit.in_use(), 0);
                let reserve = |more| {
                    reached += more;
                    let is_taken = permit.try_grow(more)?;
                    is_taken.then_some(()).ok_or(Error::Overloaded("memory"))
                };
                let plain = encoding.inflate(&message, cap, reserve, checkpoint);
                match &plain {
                    Ok(plain) => permit.keep_for_reuse(held + plain.as_ref().map_or(0, Bytes::len)),
                    Err(_) => permit.shrink_to(held),
                }
                Ok((plain, reached))
            };
            permit.enter(STEPS_PER_BYTE * len).await?;
            let (plain, reached);
            ((plain, reached), permit) = permit.run(attempt).await?;
            match plain {
                Ok(Some(plain)) => return Ok((plain, permit)),
                Ok(None) if cap < self.max_len() => len = cap + 1,
                Ok(None) => return Err(Error::InflatesTooFar(cap)),
                Err(Error::Overloaded(_)) => {
                    let bytes = (2 * reached).max(FIRST_BYTES).min(cap + 1);
                    permit.set_aside(reached.min(bytes)..=bytes).await?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Reserves what the parsing of `text` may take, and then keeps only the protobuf that it gives.
    async fn transcode(self, text: Bytes, mut permit: Permit) -> Result<(Bytes, Permit), Error> {
        let held = permit.in_use();
        permit.grow(json::GROWTH * text.len(), 0).await?;
        permit.enter(STEPS_PER_BYTE * text.len()).await?;
        let transcode = move |permit: &mut Permit, checkpoint: Checkpoint| {
            let message = json::to_protobuf(self.method.name, &text, checkpoint)?;
            permit.keep_for_reuse(held + message.len());
            Ok(message.into())
        };
        permit.run(transcode).await
    }
}
