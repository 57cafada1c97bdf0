//! Ports, and the connections that they accept.

mod http1;
mod listener;
mod registry;
mod socket;
mod tls;

pub(super) use listener::{Incoming, accept, announce, bind, bind_all};
pub(crate) use tls::TlsFiles;
pub(super) use {registry::Registry, socket::Socket, tls::Tls};
