//! Calls a server.

mod advice;
mod connection;
mod options;
mod resume;
mod stakes;
mod upload;

pub(super) use self::{
    connection::Remote, options::Server, resume::Resumable, stakes::review_with_stakes,
};
