//! Calls a server.

mod connection;
mod options;
mod resume;

pub(super) use self::{connection::Remote, options::Server, resume::Moves};
