//! Turns addresses into listening sockets.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use anyhow::Context;
use futures_util::{StreamExt, stream::BoxStream};
use socket2::SockRef;
use tokio::net::{TcpSocket, TcpStream};
use tokio_stream::wrappers::TcpListenerStream;

use super::{address::Address, socket::Accepted};

/// When a replica leaves, all of its clients connect at once. The system may cap this.
const BACKLOG: u32 = 4096;

pub(in crate::server) struct Listener {
    /// As `--server` takes it.
    pub(in crate::server) name: String,
    /// `None` for a Unix socket.
    pub(in crate::server) ip: Option<SocketAddr>,
    pub(super) accepted: BoxStream<'static, io::Result<Accepted>>,
}

/// At least one for each address.
pub(in crate::server) fn bind(addresses: &[Address]) -> anyhow::Result<Vec<Listener>> {
    let mut listeners = Vec::new();
    for address in addresses {
        listeners.extend(match *address {
            Address::Ip(address) => vec![tcp(address, Stack::AsTheSystemSays)?],
            Address::Localhost(port) => both(Ipv4Addr::LOCALHOST, Ipv6Addr::LOCALHOST, port)?,
            Address::Everywhere(port) => both(Ipv4Addr::UNSPECIFIED, Ipv6Addr::UNSPECIFIED, port)?,
            Address::Unix(ref path) => vec![unix(path)?],
        });
    }
    Ok(listeners)
}

pub(in crate::server) fn announce(listeners: &[Listener], is_secured: bool) {
    for address in listeners.iter().filter_map(|listener| listener.ip) {
        if !is_secured && !address.ip().to_canonical().is_loopback() {
            tracing::warn!("{address} is open beyond loopback with neither TLS nor tokens");
        }
    }
    let names = Vec::from_iter(listeners.iter().map(|listener| &*listener.name));
    tracing::info!("listening on {}", names.join(" and "));
}

/// Whether an IPv6 socket also takes IPv4 connections.
#[derive(PartialEq)]
enum Stack {
    AsTheSystemSays,
    Single,
}

/// One port, on those of the two that the machine has.
fn both(v4: Ipv4Addr, v6: Ipv6Addr, mut port: u16) -> anyhow::Result<Vec<Listener>> {
    let exists = |ip: IpAddr| std::net::UdpSocket::bind((ip, 0)).is_ok();
    let has_v6 = exists(v6.into());
    let mut listeners = Vec::new();
    if !has_v6 || exists(v4.into()) {
        listeners.push(tcp((v4, port).into(), Stack::Single)?);
        port = listeners[0].ip.map_or(port, |bound| bound.port());
    }
    if has_v6 {
        listeners.push(tcp((v6, port).into(), Stack::Single)?);
    }
    Ok(listeners)
}

fn tcp(address: SocketAddr, stack: Stack) -> anyhow::Result<Listener> {
    let listen = || {
        let socket = match address {
            SocketAddr::V4(_) => TcpSocket::new_v4()?,
            SocketAddr::V6(_) => TcpSocket::new_v6()?,
        };
        if address.is_ipv6() && stack == Stack::Single {
            SockRef::from(&socket).set_only_v6(true)?;
        }
        // On Windows this would let another process take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        // Connections inherit it. Nothing else finds a vanished peer of an HTTP/1 call that sends nothing.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let listener = listen().with_context(|| format!("cannot listen on {address}"))?;
    let bound = listener.local_addr()?;
    let accepted = TcpListenerStream::new(listener)
        .map(|stream| prepare(stream?).or(Err(io::ErrorKind::ConnectionAborted.into())));
    Ok(Listener {
        name: bound.to_string(),
        ip: Some(bound),
        accepted: accepted.boxed(),
    })
}

/// Fails only if the peer has gone.
fn prepare(stream: TcpStream) -> io::Result<Accepted> {
    // Nagle's algorithm costs a call 40 ms.
    stream.set_nodelay(true)?;
    let peer = stream.peer_addr()?;
    Ok((Box::new(stream), Some(peer)))
}

fn unix(path: &Path) -> anyhow::Result<Listener> {
    let name = format!("unix:{}", path.display());
    let accepted = cfg_select! {
        unix => super::unix::listen(path),
        _ => io::Result::Err(io::ErrorKind::Unsupported.into()),
    };
    Ok(Listener {
        accepted: accepted.with_context(|| format!("cannot listen on {name:?}"))?,
        name,
        ip: None,
    })
}
