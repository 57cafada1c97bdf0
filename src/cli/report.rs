//! Notes and errors, on standard error.

use std::io::{self, Write};

use anyhow::anyhow;
use tonic::{Code, Status};

use crate::{api, client};

/// Wrong usage that shows only after the arguments are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(pub(super) String);

/// A game that is past a server's limits.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct TooLarge(String);

/// What ends a command at once, where other errors are about one game.
#[derive(Debug, thiserror::Error)]
pub(super) enum Fatal {
    /// The reader has what it wanted, as with `| head`. No failure.
    #[error("standard output was closed")]
    ReaderLeft,
    #[error("{0}")]
    Failure(String),
}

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

/// For a command that takes no played moves: says so if there are any, after the reason.
pub(super) fn note_ignored(played: &[i32], reason: &str) {
    if !played.is_empty() {
        tell("note", &format!("{reason}; the played moves are ignored"));
    }
}

/// An error of this process's own solver, in the words of a server's.
pub(super) fn refusal(error: api::Error) -> anyhow::Error {
    failure(&Status::from(error).into())
}

/// A failed call, in words.
pub(super) fn failure(error: &client::Error) -> anyhow::Error {
    let (code, message) = (error.code(), error.message());
    let words = match (error.reason(), error.root_cause()) {
        (Some(reason), _) => format!("{message} ({reason})"),
        (None, Some(cause)) => format!("the call failed: {cause}"),
        (None, None) => format!("the call failed with {code:?}: {message}"),
    };
    match code {
        Code::InvalidArgument | Code::OutOfRange => anyhow!(words),
        Code::ResourceExhausted => TooLarge(words).into(),
        _ => Fatal::Failure(words).into(),
    }
}
