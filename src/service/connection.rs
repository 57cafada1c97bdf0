//! What a server can tell the service about a call's connection.

use std::{net::SocketAddr, sync::Arc};

use futures_util::future::AbortHandle;
use http::Extensions;
use tonic::transport::server::TcpConnectInfo;

use crate::admission::Caller;

/// The standalone server puts one, in an `Arc`, among each request's extensions.
pub(crate) struct Connection {
    pub(crate) peer: SocketAddr,
    pub(crate) hang_up: AbortHandle,
}

/// Whom an auth layer has named, or else the connection.
pub(super) fn caller(extensions: &Extensions) -> Caller {
    let peer = || match extensions.get::<Arc<Connection>>() {
        Some(connection) => Some(connection.peer),
        None => extensions.get::<TcpConnectInfo>()?.remote_addr(),
    };
    let named = extensions.get().copied();
    named
        .or_else(|| peer().map(Caller::Connection))
        .unwrap_or(Caller::Unknown)
}
