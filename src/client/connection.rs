//! One connection to one replica, and whether that answers.

use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use futures_util::TryFutureExt;
use http::Uri;
use hyper_util::{client::legacy::connect::HttpConnector, rt::TokioIo};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::Instant;
use tokio_util::{io::InspectReader, task::AbortOnDropHandle};
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};
use tower::{BoxError, ServiceExt};

use super::{Address, error::caused};

/// For connecting, for the silence before a ping and for its answer.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);

/// One address, and how to speak to it.
#[derive(Clone)]
pub(super) struct Dialer {
    pub(super) address: Address,
    pub(super) endpoint: Endpoint,
}

/// Which of the client's addresses, and which IP address if that is a name with several.
pub(super) type Replica = (usize, Option<IpAddr>);

pub(super) struct Connection {
    pub(super) replica: Replica,
    pub(super) prefix: String,
    pub(super) opened_at: Instant,
    progress: Arc<Progress>,
    _connecting: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct Progress {
    channel: OnceLock<Result<Channel, Status>>,
    socket: Arc<LatestSocket>,
}

/// Whether the peer has sent anything. It lives as long as the socket, since tonic tells neither.
type LatestSocket = Mutex<Weak<AtomicBool>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Connecting,
    /// A frozen server's system still accepts connections.
    Silent,
    Ready,
    Failed,
}

impl Connection {
    /// Connects in the background.
    pub(super) fn open(dialer: Dialer, replica: Replica) -> Self {
        let (progress, prefix) = (Arc::<Progress>::default(), dialer.address.prefix().into());
        let shared = Arc::clone(&progress);
        let connect = async move {
            let channel = dialer.connect(replica.1, Arc::clone(&shared.socket)).await;
            let what = format!("cannot connect to {}", dialer.address);
            let channel = channel.map_err(|cause| caused(Code::Unavailable, &what, cause));
            shared.channel.get_or_init(|| channel);
        };
        Self {
            replica,
            prefix,
            opened_at: Instant::now(),
            progress,
            _connecting: AbortOnDropHandle::new(tokio::spawn(connect)),
        }
    }

    pub(super) fn state(&self) -> State {
        let channel = self.progress.channel.get();
        match (channel, self.progress.socket.lock().unwrap().upgrade()) {
            (None, _) => State::Connecting,
            (Some(Ok(_)), Some(has_spoken)) if has_spoken.load(Relaxed) => State::Ready,
            (Some(Ok(_)), Some(_)) if self.opened_at.elapsed() < TIMEOUT => State::Silent,
            _ => State::Failed,
        }
    }

    /// If its socket has closed, a call on the channel connects again, and tells why that fails.
    pub(super) fn channel(&self) -> Result<Channel, Status> {
        let channel = self.progress.channel.get().cloned();
        channel.expect("one that is connecting is never chosen")
    }
}

impl Dialer {
    async fn connect(
        &self,
        ip: Option<IpAddr>,
        latest: Arc<LatestSocket>,
    ) -> Result<Channel, BoxError> {
        // tonic's own `unix:` endpoints cannot have TLS.
        let url = match self.address.clone() {
            Address::Url(url) => url,
            Address::Unix(path) => {
                let connect = move || {
                    cfg_select! {
                        unix => tokio::net::UnixStream::connect(path.clone()),
                        _ => futures_util::future::err::<tokio::net::TcpStream, _>(std::io::Error::other(format!("{path:?} needs Unix"))),
                    }
                };
                return self.connect_with(connect, latest).await;
            }
        };
        let port = (url.port_u16()).unwrap_or(if self.address.scheme() == Some("https") {
            443
        } else {
            80
        });
        let url: Uri = match ip {
            Some(ip) => format!("http://{}", SocketAddr::new(ip, port)).parse()?,
            None => format!("http://{}:{port}", url.host().unwrap_or_default()).parse()?,
        };
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        let connect = move || tcp.clone().oneshot(url.clone()).map_ok(TokioIo::into_inner);
        self.connect_with(connect, latest).await
    }

    async fn connect_with<S, E, F>(
        &self,
        connect: impl Fn() -> F + Send + 'static,
        latest: Arc<LatestSocket>,
    ) -> Result<Channel, BoxError>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
        E: std::error::Error + Send + Sync + 'static,
        F: Future<Output = Result<S, E>> + Send + 'static,
    {
        let connector = tower::service_fn(move |_| {
            let has_spoken = Arc::new(AtomicBool::new(false));
            *latest.lock().unwrap() = Arc::downgrade(&has_spoken);
            let note = move |read: &[u8]| _ = has_spoken.fetch_or(!read.is_empty(), Relaxed);
            connect().map_ok(|socket| TokioIo::new(InspectReader::new(socket, note)))
        });
        Ok(self.endpoint.connect_with_connector(connector).await?)
    }
}
