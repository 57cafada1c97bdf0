//! Reads games as people save or type them. What could be read in two ways is
//! an error, and what is skipped gets a note.

mod blocks;
mod brackets;
mod content;
mod contest;
mod count;
mod json;
mod layout;
mod list;
mod number;
mod plain;
mod scaled;
mod simple;
mod source;
mod stream;
mod surroundings;
mod table;
mod text;

pub(super) use self::content::Array;
pub(super) use self::scaled::Scaled;
pub(super) use self::source::{Long, Source};
