//! Ports, and the connections that they accept.

mod accept;
mod address;
mod bind;
mod http1;
mod registry;
mod socket;
mod tls;
#[cfg(unix)]
mod unix;

pub(super) use accept::{Incoming, accept};
pub(crate) use address::{Address, socket_path};
pub(super) use bind::{announce, bind};
pub(crate) use tls::TlsFiles;
pub(super) use {registry::Registry, socket::Socket, tls::Tls};
