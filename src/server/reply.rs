//! Turns a reply into gRPC frames, as the reader asks for them.

use futures_util::stream;
use http_body::Frame;
use http_body_util::StreamBody;
use prometheus::IntCounter;
use tonic::{Status, body::Body};

use super::compression::Encoding;
use super::job::{Job, Lane};
use super::{relay::PIECE_BYTES, upload::PREFIX_BYTES};
use crate::api::{Error, Reply};

/// Messages are joined until they fill this much. Tiny DATA frames are slow,
/// and an h2 client hangs up when too many of them lie unread.
const CHUNK_BYTES: usize = PIECE_BYTES / 2;
/// Smaller messages are sent plain: they would gain nothing.
const MIN_COMPRESSED_BYTES: usize = 512;
/// The largest message that is encoded on an async thread, by its bound.
const MAX_INLINE_BYTES: usize = 256 << 10;

pub(super) fn body(
    reply: Box<dyn Reply>,
    job: Job,
    encoding: Option<Encoding>,
    moves_streamed: IntCounter,
) -> Body {
    let writer = Writer {
        reply,
        encoding,
        moves_streamed,
    };
    let frames = stream::try_unfold((writer, job), async |(mut writer, mut job)| {
        let Some(lane) = writer.next_lane() else {
            return Ok::<_, Status>(None);
        };
        // A stream that has begun is never refused.
        job.enter(lane).await;
        let ((chunk, writer), mut job) = job.run(|_, _| Ok((writer.chunk()?, writer))).await?;
        job.enter(Lane::Inline).await;
        Ok(Some((
            Frame::data(bytes::Bytes::from(chunk)),
            (writer, job),
        )))
    });
    Body::new(StreamBody::new(frames))
}

struct Writer {
    reply: Box<dyn Reply>,
    encoding: Option<Encoding>,
    moves_streamed: IntCounter,
}

impl Writer {
    /// Where the next chunk is made, or `None` after the last.
    fn next_lane(&self) -> Option<Lane> {
        let inline_bytes = match self.encoding {
            Some(_) => MIN_COMPRESSED_BYTES,
            None => MAX_INLINE_BYTES,
        };
        let inline = self.reply.next_size()? < inline_bytes;
        Some(if inline { Lane::Inline } else { Lane::Medium })
    }

    fn chunk(&mut self) -> Result<Vec<u8>, Error> {
        let (mut chunk, mut moves) = (Vec::with_capacity(MIN_COMPRESSED_BYTES), 0);
        while chunk.len() < CHUNK_BYTES && self.reply.next_size().is_some() {
            chunk.extend([0; PREFIX_BYTES]);
            let start = chunk.len();
            moves += self.reply.write_next(&mut chunk);
            if let Some(encoding) = self.encoding
                && chunk.len() - start >= MIN_COMPRESSED_BYTES
            {
                let compressed = encoding.compress(&chunk[start..]);
                chunk.truncate(start);
                chunk.extend(compressed.map_err(|error| Error::Fault(error.to_string()))?);
                chunk[start - PREFIX_BYTES] = 1;
            }
            let len = (chunk.len() - start) as u32;
            chunk[start - size_of::<u32>()..start].copy_from_slice(&len.to_be_bytes());
        }
        self.moves_streamed.inc_by(moves as u64);
        Ok(chunk)
    }
}
