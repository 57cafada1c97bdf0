//! Reads games as people save or type them. Each number in the input is used, is named in a note,
//! or causes an error.
//!
//! [`text`] gives the text, [`lexer`] its tokens, and [`format`](mod@format) the one reader that takes it:
//! [`plain`], [`brackets`], [`json`] or [`table`].

mod brackets;
mod counts;
mod doubts;
mod fields;
mod format;
#[cfg(fuzzing)]
pub(super) mod fuzzing;
mod json;
mod lexer;
mod list;
mod number;
mod plain;
mod quick;
mod reading;
mod rows;
mod source;
mod stream;
mod surroundings;
mod table;
mod text;
mod totals;

pub(super) use self::source::Source;
