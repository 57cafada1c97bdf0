//! Encodes the messages of a reply, each behind the prefix that gRPC and Connect share.

use bytes::Bytes;

use super::reader::PREFIX_BYTES;
use crate::wire::{Encoding, Format};
use crate::{admission::Encoder, api::Error, rpc::Response};

/// Smaller messages are sent plain: they would gain nothing.
const MIN_COMPRESSED_BYTES: usize = 512;

pub(super) struct Framer(pub(super) Format, pub(super) Option<Encoding>);

impl Encoder for Framer {
    fn quick_bytes(&self) -> usize {
        match self {
            Self(_, Some(_)) => MIN_COMPRESSED_BYTES,
            Self(Format::Json, None) => 16 << 10,
            Self(Format::Protobuf, None) => 256 << 10,
        }
    }

    fn encode(&self, response: &mut dyn Response, out: &mut Vec<u8>) -> Result<(), Error> {
        out.extend([0; PREFIX_BYTES]);
        let start = out.len();
        match self.0 {
            Format::Protobuf => response.write_protobuf(out),
            Format::Json => {
                response.write_json(out).map_err(Error::fault)?;
                // For those who read it at a terminal.
                out.push(b'\n');
            }
        }
        if let Some(encoding) = self.1
            && out.len() - start >= MIN_COMPRESSED_BYTES
        {
            let compressed = encoding.compress(&out[start..]);
            out.truncate(start);
            out.extend(compressed.map_err(Error::fault)?);
            out[start - PREFIX_BYTES] = 1;
        }
        let len = (out.len() - start) as u32;
        out[start - size_of::<u32>()..start].copy_from_slice(&len.to_be_bytes());
        Ok(())
    }
}

/// Of a chunk that is one message: whether that is compressed, and its bytes.
pub(super) fn unframe(chunk: Bytes) -> (bool, Bytes) {
    (chunk[0] == 1, chunk.slice(PREFIX_BYTES..))
}
