//! Ports, and the connections that they accept.

mod listener;
mod registry;
mod socket;

pub(super) use listener::{Incoming, accept, announce, bind, bind_all};
pub(super) use {registry::Registry, socket::Socket};
