//! What is particular to gRPC: its headers, and its trailers.

mod supervised;
mod timeout;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, Request};
use http_body::Frame;
use tonic::{Status, body::Body};

pub(crate) use self::supervised::Supervised;
pub(super) use self::timeout::{deadline, stamp_deadline};
use super::terms::{self, Terms};
use crate::{api::Error, wire::Encoding};

/// A compressed request is answered alike if the caller accepts that, or else in another encoding
/// that it accepts. Plain requests get plain replies: most clients accept gzip without being asked
/// to, and would lose speed by it.
pub(super) fn terms(
    request: &Request<Body>,
    [used, accepted]: [HeaderName; 2],
) -> Result<Terms, Error> {
    let inbound = terms::encoding(request.headers(), used)?;
    let outbound = inbound.and_then(|inbound| {
        let accepted = terms::listed(request.headers(), accepted).filter_map(Encoding::named);
        accepted.max_by_key(|&encoding| encoding == inbound)
    });
    Ok(Terms {
        deadline: deadline(request),
        inbound,
        outbound,
    })
}

pub(super) fn trailers(status: &Status) -> Option<Frame<Bytes>> {
    let mut trailers = HeaderMap::new();
    // Cannot fail: tonic escapes the message and the details.
    _ = status.add_header(&mut trailers);
    Some(Frame::trailers(trailers))
}
