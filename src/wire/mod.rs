//! Bytes, in and out: counting and decoding requests, reading JSON, encoding moves and tables, and compression.

mod compression;
#[cfg(any(test, fuzzing))]
pub(crate) mod conformance;
mod fields;
pub(crate) mod json;
mod moves;
mod scan;
mod table;
mod varint;

pub(crate) use compression::Encoding;
pub(crate) use moves::{MAX_BATCH_BYTES, MAX_MOVE_BYTES, MoveBatch, Moves};
pub(crate) use scan::{MAX_GAMES, Part, Repeated, Scan, Scanned, Size};
pub(crate) use table::{Columns, Table};

/// How a call's messages are written, both ways.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Protobuf,
    Json,
}
