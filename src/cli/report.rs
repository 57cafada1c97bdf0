//! Notes and errors, on standard error.

use std::io::{self, Write};

use anyhow::anyhow;
use tonic::Status;
use tonic_types::StatusExt;

/// Wrong usage that shows only after the arguments are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(pub(super) String);

/// Writes one line to standard error. Text from files and servers cannot steer the terminal.
pub(super) fn tell(kind: &str, message: &str) {
    let mut line = format!("{kind}: ");
    for character in message.chars() {
        match character {
            '"' | '\'' | '\\' => line.push(character),
            _ => line.extend(character.escape_debug()),
        }
    }
    _ = writeln!(io::stderr(), "{line}");
}

/// A failed call, in words.
pub(super) fn refusal(status: impl Into<Status>) -> anyhow::Error {
    let status = status.into();
    let cause =
        std::iter::successors(std::error::Error::source(&status), |error| error.source()).last();
    match (status.get_details_error_info(), cause) {
        (Some(info), _) => anyhow!("{} ({})", status.message(), info.reason),
        (None, Some(cause)) => anyhow!("the call failed: {cause}"),
        (None, None) => anyhow!(
            "the call failed with {:?}: {}",
            status.code(),
            status.message()
        ),
    }
}
