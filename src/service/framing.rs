//! Sets a reply's messages apart from each other, as its protocol does.

use super::{PlainStream, Protocol, reader::PREFIX_BYTES};
use crate::api::{Checkpoint, Error};
use crate::rpc::Reply;
use crate::wire::{Encoding, Format};

/// Smaller messages are sent plain: they would gain nothing.
const MIN_COMPRESSED_BYTES: usize = 512;

#[derive(Clone, Copy)]
pub(super) enum Framing {
    /// Each behind the prefix that gRPC and Connect share.
    Envelopes(Format, Option<Encoding>),
    Plain(PlainStream),
}

impl Framing {
    pub(super) fn new(protocol: Protocol, encoding: Option<Encoding>) -> Self {
        match protocol {
            Protocol::Plain(_, stream) => Self::Plain(stream),
            _ => Self::Envelopes(protocol.request_format(), encoding),
        }
    }

    /// Messages smaller than this are encoded in a fraction of a millisecond.
    pub(super) fn quick_bytes(self) -> usize {
        match self {
            Self::Envelopes(_, Some(_)) => MIN_COMPRESSED_BYTES,
            Self::Envelopes(Format::Protobuf, None) | Self::Plain(PlainStream::Table) => 256 << 10,
            Self::Envelopes(Format::Json, None) | Self::Plain(_) => 16 << 10,
        }
    }

    /// Appends the next message of `reply`.
    pub(super) fn write_next(
        self,
        reply: &mut dyn Reply,
        checkpoint: Checkpoint,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let start = out.len();
        match self {
            Self::Envelopes(format, encoding) => {
                out.extend([0; PREFIX_BYTES]);
                reply.write_next(format, checkpoint, out)?;
                if format == Format::Json {
                    // For those who read it at a terminal.
                    out.push(b'\n');
                }
                close_envelope(start, encoding, out)?;
            }
            Self::Plain(PlainStream::Lines) => {
                reply.write_next(Format::Json, checkpoint, out)?;
                out.push(b'\n');
            }
            Self::Plain(PlainStream::Events) => {
                reply.write_next(Format::Json, checkpoint, out)?;
                let head = format!("id: {}\ndata: ", reply.last_ply());
                out.splice(start..start, head.into_bytes());
                out.extend(b"\n\n");
            }
            Self::Plain(PlainStream::Table) => reply.write_next_rows(checkpoint, out)?,
        }
        Ok(())
    }
}

/// Compresses the message of the envelope at `at`, and fills in its prefix.
fn close_envelope(at: usize, encoding: Option<Encoding>, out: &mut Vec<u8>) -> Result<(), Error> {
    let start = at + PREFIX_BYTES;
    if let Some(encoding) = encoding
        && out.len() - start >= MIN_COMPRESSED_BYTES
    {
        let compressed = encoding.compress(&out[start..]);
        out.truncate(start);
        out.extend(compressed.map_err(Error::internal)?);
        out[at] = 1;
    }
    let len = (out.len() - start) as u32;
    out[at + 1..start].copy_from_slice(&len.to_be_bytes());
    Ok(())
}
