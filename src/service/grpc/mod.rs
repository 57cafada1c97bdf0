//! What is particular to gRPC: its headers, and its trailers.

mod timeout;

use http::{HeaderMap, HeaderName};
use tonic::Status;

pub(super) use self::timeout::{deadline, stamp_deadline};
use crate::wire::Encoding;

pub(super) const ENCODING_HEADERS: [HeaderName; 2] = [
    HeaderName::from_static("grpc-encoding"),
    HeaderName::from_static("grpc-accept-encoding"),
];

/// A compressed request is answered alike if the caller accepts that, or else in another encoding
/// that it accepts. Plain requests get plain replies: most clients accept gzip without being asked
/// to, and would lose speed by it.
pub(super) fn reply_encoding(
    request: Encoding,
    accepted: Vec<Option<Encoding>>,
) -> Option<Encoding> {
    (accepted.into_iter().flatten()).max_by_key(|&encoding| encoding == request)
}

pub(super) fn trailers(status: &Status) -> HeaderMap {
    let mut trailers = HeaderMap::new();
    // Cannot fail: tonic escapes the message and the details.
    _ = status.add_header(&mut trailers);
    trailers
}
