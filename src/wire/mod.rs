//! Bytes, in and out: counting and decoding requests, encoding moves and tables, and compression.

mod compression;
#[cfg(any(test, fuzzing))]
pub(crate) mod conformance;
mod fields;
mod moves;
mod scan;
mod table;
mod varint;

pub(crate) use compression::Encoding;
pub(crate) use moves::{MAX_BATCH_BYTES, MAX_MOVE_BYTES, MoveBatch};
pub(crate) use scan::{MAX_GAMES, Part, Repeated, Scan, Scanned, Size};
pub(crate) use table::{Columns, Table};
