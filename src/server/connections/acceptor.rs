//! Accepts connections, and speaks HTTP on them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{io, pin::pin, sync::Arc, time::Duration};

use futures_util::FutureExt;
use futures_util::future::{Abortable, BoxFuture, OptionFuture};
use http::{Request, Response, Version};
use http_body_util::BodyExt;
use hyper::{body::Incoming, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::time::{sleep, timeout};
use tokio_stream::{StreamExt, StreamMap};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::body::Body;

use super::bind::Listener;
use super::registry::{Entry, Registry};
use super::socket::{Accepted, Socket};
use super::tls::{Failure, Tls};
use crate::admission::Peer;
use crate::server::{health, reload::Current};
use crate::service::{Connection, http2};

const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);
/// Bounds an HTTP/1 head, and the buffer that stays with its connection.
const HTTP1_BUFFER_BYTES: usize = 40 << 10;
/// Longer than the 60 s for which many balancers keep an idle connection, so that they close it first.
const DEFAULT_IDLE_TIMEOUT: Duration = Duration::from_secs(75);
/// A connection past the limit is asked to close after this, and closed after twice this.
const PROBE_TIME: Duration = Duration::from_secs(2);

type Handler =
    dyn Fn(Request<Body>, Arc<Connection>) -> BoxFuture<'static, Response<Body>> + Send + Sync;

pub(in crate::server) struct Acceptor {
    pub(in crate::server) handler: Box<Handler>,
    pub(in crate::server) registry: Arc<Registry>,
    pub(in crate::server) http: Builder<TokioExecutor>,
    pub(in crate::server) tls: Option<Current<Tls>>,
    pub(in crate::server) stall_timeout: Duration,
    pub(in crate::server) max_age: Option<Duration>,
    /// Stops listening, and sends GOAWAY.
    pub(in crate::server) closing: CancellationToken,
}

/// For both versions of HTTP. An HTTP/1 connection may be idle for `idle_timeout` between two requests.
pub(in crate::server) fn http(
    stall_timeout: Duration,
    idle_timeout: Option<Duration>,
) -> Builder<TokioExecutor> {
    let default = DEFAULT_IDLE_TIMEOUT.min(max_silence(stall_timeout));
    let mut http = Builder::new(TokioExecutor::new());
    (http.http1().timer(TokioTimer::new()))
        // It runs from the end of a reply.
        .header_read_timeout(idle_timeout.unwrap_or(default))
        .max_buf_size(HTTP1_BUFFER_BYTES);
    (http.http2().timer(TokioTimer::new()))
        .max_concurrent_streams(http2::MAX_STREAMS)
        .max_pending_accept_reset_streams(http2::MAX_PENDING_RESETS)
        // Streams that are cut are reset, however many a connection has.
        .max_local_error_reset_streams(None)
        .max_frame_size(http2::MAX_FRAME_BYTES)
        .initial_stream_window_size(http2::STREAM_WINDOW)
        .initial_connection_window_size(http2::CONNECTION_WINDOW)
        .keep_alive_interval(stall_timeout)
        .keep_alive_timeout(http2::ping_timeout(stall_timeout));
    http
}

/// A live HTTP/2 peer answers the keepalive pings, so it is never silent for this long.
pub(in crate::server) fn max_silence(stall_timeout: Duration) -> Duration {
    stall_timeout + http2::ping_timeout(stall_timeout)
}

impl Acceptor {
    /// Ends once it is closing, and every connection has closed.
    pub(in crate::server) async fn serve(self, listeners: Vec<Listener>) {
        let (this, connections) = (Arc::new(self), TaskTracker::new());
        let mut incoming =
            StreamMap::from_iter(listeners.into_iter().map(|it| it.accepted).enumerate());
        while let Some((_, accepted)) = this
            .closing
            .run_until_cancelled(incoming.next())
            .await
            .flatten()
        {
            match accepted {
                Ok(accepted) => {
                    let (entry, hung_up) = this.registry.enter();
                    connections.spawn(Abortable::new(
                        Arc::clone(&this).host(accepted, entry),
                        hung_up,
                    ));
                    // Gives a probe its turn, before a burst of newer connections can close it.
                    tokio::task::yield_now().await;
                }
                // The peer gave up first, which says nothing about the next one.
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                // Usually no file descriptor is left. Retrying at once would only spin.
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection; pausing");
                    sleep(ACCEPT_BACKOFF).await;
                }
            }
        }
        drop(incoming);
        connections.close();
        connections.wait().await;
    }

    async fn host(self: Arc<Self>, accepted: Accepted, entry: Entry) {
        let (is_past_limit, has_probed) = (entry.is_past_limit, AtomicBool::new(false));
        let max_age = match is_past_limit {
            true => Some(PROBE_TIME),
            // Clients that came together should not all return together.
            false => self
                .max_age
                .map(|age| age.mul_f64(0.9 + 0.2 * fastrand::f64())),
        };
        let _counted_when_closed = scopeguard::guard((), |()| {
            if is_past_limit && !has_probed.load(Relaxed) {
                let limit = self.registry.limit;
                let log = || tracing::warn!(limit, "too many connections; refusing new ones");
                self.registry.refusals.add(log);
            }
        });
        let life = if is_past_limit {
            2 * PROBE_TIME
        } else {
            Duration::MAX
        };
        _ = timeout(life, async {
            let socket = self
                .closing
                .run_until_cancelled(self.open(accepted, entry))
                .await;
            if let Some(Some(socket)) = socket {
                self.speak(socket, max_age, &has_probed).await;
            }
        })
        .await;
    }

    async fn open(&self, (stream, address): Accepted, entry: Entry) -> Option<Socket> {
        let peer = address.map_or(Peer::Unix(entry.key), Peer::Tcp);
        let tls = self.tls.as_ref().map(|tls| tls.borrow().clone());
        let opened = Socket::open(stream, peer, entry, max_silence(self.stall_timeout), tls).await;
        if let Err(Failure::Handshake(cause)) = &opened {
            let log = || tracing::warn!(%peer, cause, "a TLS handshake failed");
            self.registry.failed_handshakes.add(log);
        }
        opened.ok()
    }

    async fn speak(&self, socket: Socket, max_age: Option<Duration>, has_probed: &AtomicBool) {
        let connection = Arc::clone(&socket.connection);
        let service = service_fn(|request: Request<Incoming>| {
            if connection.is_past_limit && health::is_probe(request.uri().path()) {
                has_probed.store(true, Relaxed);
            }
            // While the body lasts, the bytes that arrive are no next head.
            let in_use = (request.version() < Version::HTTP_2)
                .then(|| connection.http1_calls.get_or_init(TaskTracker::new).token());
            let hold = move |error| {
                let _ = &in_use;
                error
            };
            let finish = crate::service::without_body_for_head(&request);
            let request = request.map(|body| Body::new(body.map_err(hold)));
            let response = (self.handler)(request, Arc::clone(&connection));
            response.map(finish).never_error()
        });
        let mut http = pin!(self.http.serve_connection(TokioIo::new(socket), service));
        tokio::select! {
            biased;
            _ = &mut http => return,
            () = self.closing.cancelled() => {}
            Some(()) = OptionFuture::from(max_age.map(sleep)) => {}
        }
        http.as_mut().graceful_shutdown();
        _ = http.await;
    }
}
