//! Binds ports and accepts connections.

use std::convert::Infallible;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};
use std::{io, sync::Arc};

use anyhow::Context;
use futures_util::stream::BoxStream;
use tokio::net::{TcpListener, TcpSocket};
use tokio_stream::wrappers::TcpListenerStream;
use tokio_stream::{StreamExt, StreamMap};

use super::{registry::Registry, socket::Socket, tls::Tls};

const DEFAULT_PORT: u16 = 50051;
/// When a replica leaves, all of its clients connect at once. The system may cap this.
const BACKLOG: u32 = 4096;
const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

pub(in crate::server) type Incoming = BoxStream<'static, Result<Socket, Infallible>>;

pub(in crate::server) fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listen = || {
        let socket = match address {
            SocketAddr::V4(_) => TcpSocket::new_v4()?,
            SocketAddr::V6(_) => TcpSocket::new_v6()?,
        };
        // On Windows this would let another process take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        // Connections inherit it. Nothing else finds a vanished peer of an HTTP/1 call that sends nothing.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().with_context(|| format!("cannot listen on {address}"))
}

/// With no address given, binds IPv4 loopback, and IPv6 loopback where it exists.
pub(in crate::server) fn bind_all(addresses: &[SocketAddr]) -> anyhow::Result<Vec<TcpListener>> {
    let mut listeners = Vec::new();
    for &address in addresses {
        listeners.push(bind(address)?);
    }
    if addresses.is_empty() {
        listeners.push(bind((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into())?);
        if bind((Ipv6Addr::LOCALHOST, 0).into()).is_ok() {
            listeners.push(bind((Ipv6Addr::LOCALHOST, DEFAULT_PORT).into())?);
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

/// The connections of all `listeners`. Each is closed once it has been silent
/// for `max_silence`, or at once if `registry` is full.
pub(in crate::server) fn accept(
    listeners: Vec<TcpListener>,
    registry: Arc<Registry>,
    max_silence: Duration,
    tls: Option<Tls>,
) -> Incoming {
    let streams = listeners.into_iter().map(TcpListenerStream::new);
    let mut next_warning = Instant::now();
    let sockets = StreamMap::from_iter(streams.enumerate())
        .then(async |(_, accepted)| {
            match accepted {
                Ok(stream) => return Some(stream),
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
        .filter_map(move |stream| {
            let (stream, entry) = (stream?, registry.enter());
            if entry.is_none() && Instant::now() >= next_warning {
                tracing::warn!(
                    limit = registry.limit,
                    "too many connections; closing new ones"
                );
                next_warning = Instant::now() + Duration::from_secs(1);
            }
            Some(tokio::spawn(Socket::open(
                stream,
                entry?,
                max_silence,
                tls.clone(),
            )))
        });
    // The registry bounds the handshakes, and a slow one holds up no other.
    let sockets = futures_util::StreamExt::buffer_unordered(sockets, usize::MAX);
    Box::pin(sockets.filter_map(|opened| opened.ok()?.ok().map(Ok)))
}
