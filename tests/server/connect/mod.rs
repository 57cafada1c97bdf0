//! The Connect protocol, in both formats and over both versions of HTTP.

mod answers;
mod failures;
mod limits;
