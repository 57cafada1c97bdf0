//! Binds ports and accepts connections.

use std::convert::Infallible;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::{io, time::Duration};

use anyhow::Context;
use futures_util::stream::BoxStream;
use tokio::net::TcpListener;
use tokio_stream::wrappers::TcpListenerStream;
use tokio_stream::{StreamExt, StreamMap};

use super::socket::Socket;

const DEFAULT_PORT: u16 = 50051;
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

pub(in crate::server) type Incoming = BoxStream<'static, Result<Socket, Infallible>>;

pub(in crate::server) async fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    listener.with_context(|| format!("cannot listen on {address}"))
}

/// With no address given, binds IPv4 loopback, and IPv6 loopback where it exists.
pub(in crate::server) async fn bind_all(
    addresses: &[SocketAddr],
) -> anyhow::Result<Vec<TcpListener>> {
    let mut listeners = Vec::new();
    for &address in addresses {
        listeners.push(bind(address).await?);
    }
    if addresses.is_empty() {
        listeners.push(bind((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into()).await?);
        if bind((Ipv6Addr::LOCALHOST, 0).into()).await.is_ok() {
            listeners.push(bind((Ipv6Addr::LOCALHOST, DEFAULT_PORT).into()).await?);
        }
    }
    Ok(listeners)
}

pub(in crate::server) fn announce(listeners: &[TcpListener], secured: bool) -> io::Result<()> {
    let mut names = Vec::new();
    for listener in listeners {
        let address = listener.local_addr()?;
        if !secured && !address.ip().to_canonical().is_loopback() {
            tracing::warn!("{address} is open beyond loopback with neither TLS nor tokens");
        }
        names.push(address.to_string());
    }
    tracing::info!("listening on {}", names.join(" and "));
    Ok(())
}

/// The connections of all `listeners`. Each is closed once it has been silent for `max_silence`.
pub(in crate::server) fn accept(listeners: Vec<TcpListener>, max_silence: Duration) -> Incoming {
    let streams = listeners.into_iter().map(TcpListenerStream::new);
    let sockets = StreamMap::from_iter(streams.enumerate())
        .then(move |(_, accepted)| async move {
            match accepted {
                Ok(stream) => return Socket::new(stream, max_silence).ok().map(Ok),
                // The peer gave up first, which says nothing about the next one.
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                // Usually no file descriptor is left. Retrying at once would only spin.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection; pausing");
                    tokio::time::sleep(ACCEPT_BACKOFF).await;
                }
            }
            None
        })
        .filter_map(|socket| socket);
    Box::pin(sockets)
}
