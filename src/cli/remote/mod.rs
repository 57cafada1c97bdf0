//! Calls a server.

mod advice;
mod connection;
mod options;
mod stakes;

pub(super) use self::{connection::Remote, options::Server, stakes::review_with_stakes};
