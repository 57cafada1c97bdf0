//! Calls a server.

mod advice;
mod connection;
mod options;

pub(super) use self::{connection::Remote, options::Server};
