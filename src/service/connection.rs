//! What a server can tell the service about a call's connection.

use std::sync::{Arc, OnceLock};

use futures_util::future::AbortHandle;
use http::Extensions;
use tokio_util::task::TaskTracker;
use tonic::transport::server::TcpConnectInfo;

use crate::admission::{Caller, Peer};

/// The standalone server puts one, in an `Arc`, among each request's extensions.
pub(crate) struct Connection {
    pub(crate) peer: Peer,
    /// A hash of the client's certificate.
    pub(crate) certificate: Option<u64>,
    pub(crate) hang_up: AbortHandle,
    /// Set for HTTP/1, which has no pings: only a running call shows that it is in use.
    pub(crate) http1_calls: OnceLock<TaskTracker>,
}

/// Whom an auth layer has named, or else the holder of the certificate, or else the connection.
pub(super) fn caller(extensions: &Extensions) -> Caller {
    let peer = || match extensions.get::<Arc<Connection>>() {
        Some(it) => Some(
            it.certificate
                .map_or(Caller::Connection(it.peer), Caller::Certificate),
        ),
        None => extensions
            .get::<TcpConnectInfo>()?
            .remote_addr()
            .map(|peer| Caller::Connection(Peer::Tcp(peer))),
    };
    let named = extensions.get().copied();
    named.or_else(peer).unwrap_or(Caller::Unknown)
}
