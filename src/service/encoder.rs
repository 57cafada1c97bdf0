//! Encodes a reply's messages as its reader asks for them.

use std::pin::pin;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use tonic::Status;

use super::{Call, framing::Framing, spans::Transfer};
use crate::admission::{Lane, Permit};
use crate::api::{Checkpoint, Error};
use crate::rpc::Reply;

/// Messages are joined until they fill this much. Tiny frames are slow,
/// and an h2 client hangs up when too many of them lie unread.
const CHUNK_BYTES: usize = 32 << 10;
/// Room for most unary replies.
const FIRST_CAPACITY: usize = 512;

/// Whole messages, encoded.
pub(super) struct Chunk {
    pub(super) bytes: Bytes,
    pub(super) moves: usize,
}

pub(super) type Chunks = BoxStream<'static, Result<Chunk, Status>>;

/// A compute slot is held only while a chunk is made.
pub(super) fn chunks(reply: Box<dyn Reply>, mut permit: Permit, call: &Call) -> Chunks {
    permit.pause();
    let encoder = Encoder {
        reply,
        framing: Framing::new(call.protocol, call.compression.reply),
    };
    let first = encoder.next_steps().map(|steps| (steps, encoder));
    let chunks = stream::try_unfold((first, permit), async |(next, mut permit)| {
        let Some((steps, mut encoder)) = next else {
            return Ok(None);
        };
        let encode = move |_: &mut Permit, checkpoint: Checkpoint| {
            let chunk = encoder.chunk(Lane::for_steps(steps), checkpoint)?;
            Ok((chunk, encoder.next_steps().map(|steps| (steps, encoder))))
        };
        permit.enter(steps).await?;
        let ((chunk, next), mut permit) = permit.run(encode).await?;
        permit.pause();
        // Once the reply is dropped, only its last chunk is left to hold.
        permit.shrink_to((next.as_ref()).map_or(chunk.bytes.len(), |(_, it)| it.reply.memory()));
        Ok(Some((chunk, (next, permit))))
    });
    let mut stream = Transfer::stream(&call.span);
    Box::pin(chunks.map(move |chunk: Result<Chunk, Error>| {
        let (chunk, stream) = (chunk?, &mut stream);
        stream.bytes += chunk.bytes.len();
        stream.items += chunk.moves;
        Ok(chunk)
    }))
}

/// For a response whose head depends on it. [`prepend`] puts it back.
pub(super) async fn first(chunks: &mut Chunks, call: &Call) -> Result<Option<Chunk>, Status> {
    call.run(pin!(chunks.try_next())).await
}

pub(super) fn prepend(first: Chunk, rest: Chunks) -> Chunks {
    stream::iter([Ok(first)]).chain(rest).boxed()
}

struct Encoder {
    reply: Box<dyn Reply>,
    framing: Framing,
}

impl Encoder {
    /// What making the next message takes, or `None` after the last.
    fn next_steps(&self) -> Option<usize> {
        let cost = self.reply.next_cost()?;
        let is_quick = cost.bytes < self.framing.quick_bytes();
        Some(cost.steps.max(if is_quick {
            0
        } else {
            Lane::Inline.max_steps() + 1
        }))
    }

    fn chunk(&mut self, lane: Lane, checkpoint: Checkpoint) -> Result<Chunk, Error> {
        let (mut bytes, moves_left) = (Vec::with_capacity(FIRST_CAPACITY), self.reply.moves_left());
        while bytes.len() < CHUNK_BYTES
            && self.next_steps().is_some_and(|it| it <= lane.max_steps())
        {
            (self.framing).write_next(&mut *self.reply, checkpoint, &mut bytes)?;
        }
        // Only its length will be charged.
        bytes.shrink_to_fit();
        Ok(Chunk {
            bytes: bytes.into(),
            moves: moves_left - self.reply.moves_left(),
        })
    }
}
