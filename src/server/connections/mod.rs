//! Ports, and the connections that they accept.

mod listener;
mod socket;

pub(super) use listener::{Incoming, accept, announce, bind, bind_all};
pub(super) use socket::Socket;
