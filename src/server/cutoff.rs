//! The two things that end a call from outside: its deadline, and shutdown.

use std::time::Duration;

use http::HeaderMap;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::api::Error;

/// tonic has a timer of its own that answers CANCELLED. Ours must fire first.
const HEAD_START: Duration = Duration::from_millis(2);

pub(super) struct Cutoff {
    start: Instant,
    timeout: Option<Duration>,
    shutdown: CancellationToken,
}

impl Cutoff {
    /// A `grpc-timeout` that is not well formed is ignored, as it is by tonic.
    pub(super) fn new(headers: &HeaderMap, shutdown: CancellationToken) -> Self {
        let timeout = headers.get("grpc-timeout");
        Self {
            start: Instant::now(),
            timeout: timeout.and_then(|value| parse_timeout(value.to_str().ok()?)),
            shutdown,
        }
    }

    pub(super) async fn reached(&self) -> Error {
        let deadline = async {
            let timeout = self.timeout?;
            sleep_until(self.start + timeout.saturating_sub(HEAD_START)).await;
            Some(timeout)
        };
        tokio::select! {
            Some(timeout) = deadline => Error::DeadlineExceeded(timeout),
            () = self.shutdown.cancelled() => Error::ShuttingDown,
        }
    }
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
