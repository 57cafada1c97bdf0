//! Bytes, in and out: counting and decoding requests, reading JSON, encoding answers, and compression.

// Only the Python extension is built without `service`, and reads less of each format.
#![cfg_attr(not(feature = "service"), expect(dead_code))]

#[cfg(feature = "service")]
mod compression;
#[cfg(any(test, fuzzing))]
pub(crate) mod conformance;
mod fields;
mod game;
mod ipc;
#[cfg(feature = "service")]
pub(crate) mod json;
mod listed_game;
pub(crate) mod messages;
mod moves;
mod points;
mod scan;
mod varint;

use prost::Message;
use serde::Serialize;

#[cfg(feature = "service")]
pub(crate) use self::compression::Encoding;
pub use self::game::{write_game, write_listed_game};
pub(crate) use self::ipc::{PartedStream, complete_stream};
pub(crate) use self::listed_game::{ListedGame, SmallGames};
pub(crate) use self::moves::{Columns, MAX_BATCH_BYTES, MoveStream, Moves, Results, Table};
pub use self::points::fits;
pub(crate) use self::points::with_points;
pub(crate) use self::scan::{Part, Repeated, Scan, Scanned, Size};
#[cfg(feature = "cli")]
pub(crate) use self::{moves::write_json_move, scan::MAX_GAMES};
use crate::api::Error;

/// How a call's messages are written, both ways.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Protobuf,
    Json,
}

impl Format {
    pub(crate) fn write(
        self,
        message: &(impl Message + Serialize),
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        match self {
            Self::Protobuf => {
                out.reserve(message.encoded_len());
                message.encode(out).map_err(Error::internal)
            }
            Self::Json => serde_json::to_writer(out, message).map_err(Error::internal),
        }
    }
}
