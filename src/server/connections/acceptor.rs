//! Accepts connections, and speaks HTTP on them.

use std::time::{Duration, Instant};
use std::{io, pin::pin, sync::Arc};

use futures_util::FutureExt;
use futures_util::future::{Abortable, BoxFuture, OptionFuture};
use http::{Method, Request, Response, Version};
use hyper::{body::Incoming, service::service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::time::sleep;
use tokio_stream::{StreamExt, StreamMap};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::body::Body;

use super::registry::{Entry, Registry};
use super::socket::{Accepted, Socket};
use super::{bind::Listener, tls::Tls};
use crate::server::reload::Current;
use crate::service::{Connection, http2};

const ACCEPT_BACKOFF: Duration = Duration::from_millis(250);
/// Bounds an HTTP/1 head, and the buffer that stays with its connection.
const HTTP1_BUFFER_BYTES: usize = 40 << 10;

type Handler =
    dyn Fn(Request<Body>, Arc<Connection>) -> BoxFuture<'static, Response<Body>> + Send + Sync;

pub(in crate::server) struct Acceptor {
    pub(in crate::server) handler: Box<Handler>,
    /// Connections past its limit are closed at once.
    pub(in crate::server) registry: Arc<Registry>,
    pub(in crate::server) http: Builder<TokioExecutor>,
    pub(in crate::server) tls: Option<Current<Tls>>,
    pub(in crate::server) stall_timeout: Duration,
    pub(in crate::server) max_age: Option<Duration>,
    /// Stops listening, and sends GOAWAY.
    pub(in crate::server) closing: CancellationToken,
}

/// For both versions of HTTP. An HTTP/1 head has at most `head_timeout`, from the end of the reply before it.
pub(in crate::server) fn http(
    stall_timeout: Duration,
    head_timeout: Duration,
) -> Builder<TokioExecutor> {
    let mut http = Builder::new(TokioExecutor::new());
    (http.http1().timer(TokioTimer::new()))
        .header_read_timeout(head_timeout.min(max_silence(stall_timeout)))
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
fn max_silence(stall_timeout: Duration) -> Duration {
    stall_timeout + http2::ping_timeout(stall_timeout)
}

impl Acceptor {
    /// Ends once it is closing, and every connection has closed.
    pub(in crate::server) async fn serve(self, listeners: Vec<Listener>) {
        let (this, connections) = (Arc::new(self), TaskTracker::new());
        let mut incoming =
            StreamMap::from_iter(listeners.into_iter().map(|it| it.accepted).enumerate());
        let mut next_warning = Instant::now();
        while let Some((_, accepted)) = this
            .closing
            .run_until_cancelled(incoming.next())
            .await
            .flatten()
        {
            match accepted.map(|accepted| (accepted, this.registry.enter())) {
                Ok((accepted, Some((entry, hung_up)))) => {
                    connections.spawn(Abortable::new(
                        Arc::clone(&this).speak(accepted, entry),
                        hung_up,
                    ));
                }
                Ok(_) if Instant::now() < next_warning => {}
                Ok(_) => {
                    let limit = this.registry.limit;
                    tracing::warn!(limit, "too many connections; closing new ones");
                    next_warning = Instant::now() + Duration::from_secs(1);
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

    async fn speak(self: Arc<Self>, accepted: Accepted, entry: Entry) {
        let tls = self.tls.as_ref().map(|tls| tls.borrow().clone());
        let opening = Socket::open(accepted, entry, max_silence(self.stall_timeout), tls);
        let Some(Ok(socket)) = self.closing.run_until_cancelled(opening).await else {
            return;
        };
        let connection = Arc::clone(&socket.connection);
        let service = service_fn(|request: Request<Incoming>| {
            if request.version() < Version::HTTP_2 {
                connection.http1_calls.get_or_init(TaskTracker::new);
            }
            let is_head = request.method() == Method::HEAD;
            let response = (self.handler)(request.map(Body::new), Arc::clone(&connection));
            // hyper leaves the body out only over HTTP/1.
            let strip = move |body| if is_head { Body::empty() } else { body };
            response.map(move |it| it.map(strip)).never_error()
        });
        let mut http = pin!(self.http.serve_connection(TokioIo::new(socket), service));
        tokio::select! {
            biased;
            _ = &mut http => return,
            () = self.closing.cancelled() => {}
            Some(()) = OptionFuture::from(self.max_age.map(sleep)) => {}
        }
        http.as_mut().graceful_shutdown();
        _ = http.await;
    }
}
