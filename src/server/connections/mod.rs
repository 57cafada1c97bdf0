//! Ports, and the connections that they accept.

mod acceptor;
mod address;
mod bind;
mod incidents;
mod registry;
mod socket;
mod tls;
#[cfg(unix)]
mod unix;

pub(super) use acceptor::{Acceptor, http, max_silence};
pub(crate) use address::Address;
pub(super) use bind::{announce, bind};
pub(crate) use tls::TlsFiles;
pub(super) use {registry::Registry, tls::Tls};
