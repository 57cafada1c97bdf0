//! Makes and encodes a reply's messages as its reader asks for them, within the call's permits.

use bytes::Bytes;
use futures_util::{Stream, stream};

use super::{job::Job, lanes::Lane};
use crate::api::{Checkpoint, Error};
use crate::rpc::{Reply, Response};

/// Messages are joined until they fill this much. Tiny frames are slow,
/// and an h2 client hangs up when too many of them lie unread.
const CHUNK_BYTES: usize = 32 << 10;
/// Room for most unary replies.
const FIRST_CAPACITY: usize = 512;

/// A protocol's way to send messages.
pub(crate) trait Encoder: Send + 'static {
    /// Messages smaller than this are encoded in a fraction of a millisecond.
    fn quick_bytes(&self) -> usize;

    fn encode(&self, response: &mut dyn Response, out: &mut Vec<u8>) -> Result<(), Error>;
}

/// Whole messages, encoded.
pub(crate) struct Chunk {
    pub(crate) bytes: Bytes,
    pub(crate) moves: usize,
}

/// A reply, and the memory that it holds.
pub(crate) struct Answer {
    reply: Box<dyn Reply>,
    job: Job,
}

impl Answer {
    pub(super) fn new(reply: Box<dyn Reply>, mut job: Job) -> Self {
        job.pause();
        Self { reply, job }
    }

    pub(crate) fn chunks(self, encoder: impl Encoder) -> impl Stream<Item = Result<Chunk, Error>> {
        let writer = Writer {
            reply: self.reply,
            encoder,
        };
        stream::try_unfold((Some(writer), self.job), async |(writer, mut job)| {
            let Some((lane, mut writer)) =
                writer.and_then(|writer| Some((writer.next_lane()?, writer)))
            else {
                return Ok(None);
            };
            job.admit(lane).await?;
            let ((chunk, writer), mut job) = job
                .run(move |_, checkpoint| {
                    let chunk = writer.chunk(lane, checkpoint)?;
                    Ok((chunk, writer.next_lane().map(|_| writer)))
                })
                .await?;
            job.pause();
            // Once the reply is dropped, only its last chunk is left to hold.
            job.shrink_to(
                writer
                    .as_ref()
                    .map_or(chunk.bytes.len(), |writer| writer.reply.memory()),
            );
            Ok(Some((chunk, (writer, job))))
        })
    }
}

struct Writer<E> {
    reply: Box<dyn Reply>,
    encoder: E,
}

impl<E: Encoder> Writer<E> {
    /// Where the next message is made, or `None` after the last.
    fn next_lane(&self) -> Option<Lane> {
        let cost = self.reply.next_cost()?;
        let quick = cost.bytes < self.encoder.quick_bytes();
        Some(Lane::for_steps(cost.steps).max(if quick { Lane::Inline } else { Lane::Medium }))
    }

    fn chunk(&mut self, lane: Lane, checkpoint: Checkpoint) -> Result<Chunk, Error> {
        let (mut bytes, moves_left) = (Vec::with_capacity(FIRST_CAPACITY), self.reply.moves_left());
        while bytes.len() < CHUNK_BYTES && self.next_lane().is_some_and(|next| next <= lane) {
            self.encoder
                .encode(self.reply.next(checkpoint)?, &mut bytes)?;
        }
        // Only its length will be charged.
        bytes.shrink_to_fit();
        Ok(Chunk {
            bytes: bytes.into(),
            moves: moves_left - self.reply.moves_left(),
        })
    }
}
