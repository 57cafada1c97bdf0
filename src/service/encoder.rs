//! Encodes a reply's messages as its reader asks for them, each behind the prefix that gRPC and Connect share.

use bytes::Bytes;
use futures_util::{StreamExt, stream, stream::BoxStream};
use tonic::Status;

use super::{Call, reader::PREFIX_BYTES, spans::Transfer};
use crate::admission::{Lane, Permit};
use crate::api::{Checkpoint, Error};
use crate::rpc::Reply;
use crate::wire::{Encoding, Format};

/// Messages are joined until they fill this much. Tiny frames are slow,
/// and an h2 client hangs up when too many of them lie unread.
const CHUNK_BYTES: usize = 32 << 10;
/// Room for most unary replies.
const FIRST_CAPACITY: usize = 512;
/// Smaller messages are sent plain: they would gain nothing.
const MIN_COMPRESSED_BYTES: usize = 512;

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
        format: call.protocol.format(),
        encoding: call.compression.reply,
    };
    let first = encoder.next_lane().map(|lane| (lane, encoder));
    let chunks = stream::try_unfold((first, permit), async |(next, mut permit)| {
        let Some((lane, mut encoder)) = next else {
            return Ok(None);
        };
        let encode = move |_: &mut Permit, checkpoint: Checkpoint| {
            let chunk = encoder.chunk(lane, checkpoint)?;
            Ok((chunk, encoder.next_lane().map(|lane| (lane, encoder))))
        };
        permit.enter(lane).await?;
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

struct Encoder {
    reply: Box<dyn Reply>,
    format: Format,
    encoding: Option<Encoding>,
}

impl Encoder {
    /// Where the next message is made, or `None` after the last.
    fn next_lane(&self) -> Option<Lane> {
        // Messages smaller than this are encoded in a fraction of a millisecond.
        let quick_bytes = match (self.format, self.encoding) {
            (_, Some(_)) => MIN_COMPRESSED_BYTES,
            (Format::Json, None) => 16 << 10,
            (Format::Protobuf, None) => 256 << 10,
        };
        let cost = self.reply.next_cost()?;
        let is_quick = cost.bytes < quick_bytes;
        Some(Lane::for_steps(cost.steps).max(if is_quick { Lane::Inline } else { Lane::Medium }))
    }

    fn chunk(&mut self, lane: Lane, checkpoint: Checkpoint) -> Result<Chunk, Error> {
        let (mut bytes, moves_left) = (Vec::with_capacity(FIRST_CAPACITY), self.reply.moves_left());
        while bytes.len() < CHUNK_BYTES && self.next_lane().is_some_and(|next| next <= lane) {
            self.message(checkpoint, &mut bytes)?;
        }
        // Only its length will be charged.
        bytes.shrink_to_fit();
        Ok(Chunk {
            bytes: bytes.into(),
            moves: moves_left - self.reply.moves_left(),
        })
    }

    fn message(&mut self, checkpoint: Checkpoint, out: &mut Vec<u8>) -> Result<(), Error> {
        out.extend([0; PREFIX_BYTES]);
        let start = out.len();
        self.reply.write_next(self.format, checkpoint, out)?;
        if self.format == Format::Json {
            // For those who read it at a terminal.
            out.push(b'\n');
        }
        if let Some(encoding) = self.encoding
            && out.len() - start >= MIN_COMPRESSED_BYTES
        {
            let compressed = encoding.compress(&out[start..]);
            out.truncate(start);
            out.extend(compressed.map_err(Error::internal)?);
            out[start - PREFIX_BYTES] = 1;
        }
        let len = (out.len() - start) as u32;
        out[start - size_of::<u32>()..start].copy_from_slice(&len.to_be_bytes());
        Ok(())
    }
}
