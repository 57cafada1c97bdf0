//! Accepts connections.

use std::convert::Infallible;
use std::time::{Duration, Instant};
use std::{io, sync::Arc};

use futures_util::stream::BoxStream;
use tokio_stream::{StreamExt, StreamMap};

use super::{bind::Listener, registry::Registry, socket::Socket, tls::Tls};
use crate::server::reload::Current;

const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);

pub(in crate::server) type Incoming = BoxStream<'static, Result<Socket, Infallible>>;

/// The connections of all `listeners`. Each is closed once it has been silent
/// for `max_silence`, or at once if `registry` is full.
pub(in crate::server) fn accept(
    listeners: Vec<Listener>,
    registry: Arc<Registry>,
    max_silence: Duration,
    tls: Option<Current<Tls>>,
) -> Incoming {
    let streams = listeners.into_iter().map(|listener| listener.accepted);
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
                tls.as_ref().map(|tls| tls.borrow().clone()),
            )))
        });
    // The registry bounds the handshakes, and a slow one holds up no other.
    let sockets = futures_util::StreamExt::buffer_unordered(sockets, usize::MAX);
    Box::pin(sockets.filter_map(|opened| opened.ok()?.ok().map(Ok)))
}
