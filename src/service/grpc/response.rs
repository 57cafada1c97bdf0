//! Frames the messages of a reply, and its status.

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tonic::Status;

use super::request::PREFIX_BYTES;
use crate::{admission::Encoder, api::Error, rpc::Response, wire::Encoding};

/// Smaller messages are sent plain: they would gain nothing.
const MIN_COMPRESSED_BYTES: usize = 512;

pub(super) struct Framer(pub(super) Option<Encoding>);

impl Encoder for Framer {
    fn quick_bytes(&self) -> usize {
        match self.0 {
            Some(_) => MIN_COMPRESSED_BYTES,
            None => 256 << 10,
        }
    }

    fn encode(&self, response: &mut dyn Response, out: &mut Vec<u8>) -> Result<(), Error> {
        out.extend([0; PREFIX_BYTES]);
        let start = out.len();
        response.write_protobuf(out);
        if let Some(encoding) = self.0
            && out.len() - start >= MIN_COMPRESSED_BYTES
        {
            let compressed = encoding.compress(&out[start..]);
            out.truncate(start);
            out.extend(compressed.map_err(|error| Error::Fault(error.to_string()))?);
            out[start - PREFIX_BYTES] = 1;
        }
        let len = (out.len() - start) as u32;
        out[start - size_of::<u32>()..start].copy_from_slice(&len.to_be_bytes());
        Ok(())
    }
}

pub(super) fn trailers(status: &Status) -> Frame<Bytes> {
    let mut trailers = HeaderMap::new();
    // Cannot fail: tonic escapes the message and the details.
    _ = status.add_header(&mut trailers);
    Frame::trailers(trailers)
}
