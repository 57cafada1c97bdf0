//! What a request's headers ask for: gRPC, a deadline, and compression.

use std::time::Duration;

use http::{HeaderMap, Request, header::CONTENT_TYPE};
use tokio::time::Instant;
use tonic::body::Body;

use crate::{admission::Deadline, api::Error, wire::Encoding};

pub(super) const ENCODING: &str = "grpc-encoding";
pub(super) const ACCEPT_ENCODING: &str = "grpc-accept-encoding";
pub(super) const SUPPORTED_ENCODINGS: &str = "gzip,zstd,identity";

/// tonic has a timer of its own that answers CANCELLED. Ours must fire first.
const HEAD_START: Duration = Duration::from_millis(2);

/// The type may go on with a `+` and a format, or with a `;` and parameters.
pub(super) fn is_grpc(headers: &HeaderMap) -> bool {
    const GRPC: &[u8] = b"application/grpc";
    let value = headers.get(CONTENT_TYPE);
    let parts = value.and_then(|value| value.as_bytes().split_at_checked(GRPC.len()));
    parts.is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case(GRPC) && matches!(rest.trim_ascii(), [] | [b'+' | b';', ..])
    })
}

/// Fixes the deadline on arrival, as tonic does. Layers and routing may take longer than the head start.
pub(in crate::service) fn stamp_deadline(mut request: Request<Body>) -> Request<Body> {
    if let Some(deadline) = deadline(&request) {
        request.extensions_mut().insert(deadline);
    }
    request
}

/// A `grpc-timeout` that is not well formed is ignored, as it is by tonic.
pub(in crate::service) fn deadline(request: &Request<Body>) -> Option<Deadline> {
    let timeout = request.headers().get("grpc-timeout")?;
    request.extensions().get().copied().or_else(|| {
        let timeout = parse_timeout(timeout.to_str().ok()?)?;
        let at = Instant::now() + timeout.saturating_sub(HEAD_START);
        Some(Deadline { timeout, at })
    })
}

fn parse_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Some(unit * count.parse().ok()?)
}

pub(super) fn request_encoding(headers: &HeaderMap) -> Result<Option<Encoding>, Error> {
    let name = headers.get(ENCODING).map(|name| name.as_bytes());
    let unknown = |name| Error::UnsupportedEncoding(String::from_utf8_lossy(name).into_owned());
    (name.filter(|name| name != b"identity"))
        .map(|name| Encoding::named(name).ok_or_else(|| unknown(name)))
        .transpose()
}

/// How to answer a request that came `inbound`: alike if the caller accepts
/// that, or else in another encoding that it accepts.
///
/// Plain requests get plain replies. Most clients accept gzip without being
/// asked to, and would lose speed by it.
pub(super) fn reply_encoding(headers: &HeaderMap, inbound: Option<Encoding>) -> Option<Encoding> {
    let inbound = inbound?;
    let lists = headers.get_all(ACCEPT_ENCODING).iter();
    let names = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    let accepted = names.filter_map(|name| Encoding::named(name.trim_ascii()));
    accepted.max_by_key(|&encoding| encoding == inbound)
}
