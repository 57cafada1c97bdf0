//! The `grpc-timeout` header.

use std::time::Duration;

use http::{HeaderName, Request};
use tokio::time::Instant;
use tonic::body::Body;

use crate::service::headers::Deadline;

static TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");
/// A tonic server has a timer of its own that answers CANCELLED. Ours must fire first.
const HEAD_START: Duration = Duration::from_millis(2);

/// Fixes the deadline on arrival, as tonic does. Layers and routing may take longer than the head start.
pub(in crate::service) fn stamp_deadline(mut request: Request<Body>) -> Request<Body> {
    if let Some(deadline) = deadline(&request) {
        request.extensions_mut().insert(deadline);
    }
    request
}

/// A `grpc-timeout` that is not well formed is ignored, as it is by tonic.
pub(in crate::service) fn deadline(request: &Request<Body>) -> Option<Deadline> {
    let timeout = request.headers().get(&TIMEOUT)?;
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
