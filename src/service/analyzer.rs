//! The tower service that others mount.
//!
//! tonic's generated server allocates, inflates and decodes a request on an
//! async thread before any handler could refuse it or charge it to a budget.
//! This one hands the unread body to [`exchange()`] instead.

use std::task::{Context, Poll};
use std::{convert::Infallible, fmt, sync::Arc};

use futures_util::future::{BoxFuture, FutureExt, ok};
use http::{Request, Response};
use tonic::transport::server::{Server, TcpConnectInfo};
use tonic::{body::Body, server::NamedService};

use super::builder::{Builder, InvalidLimit};
use super::{
    Call, ContentType, Refusal, Supervisor, detect, discard, exchange, http2, method_at,
    no_such_method, without_body_for_head,
};
use crate::admission::{Admission, Caller, Peer};
use crate::api::proto::game_analyzer_server::SERVICE_NAME;
use crate::rpc::{Limits, Method};

/// The `GameAnalyzer` service. Clones share one memory budget.
#[derive(Clone)]
pub struct Analyzer {
    pub(super) limits: Limits,
    pub(crate) admission: Arc<Admission>,
    pub(crate) supervisor: Arc<Supervisor>,
}

impl Builder {
    /// The service with these limits.
    ///
    /// # Errors
    ///
    /// [`InvalidLimit`] if one is out of its range.
    pub fn build(self) -> Result<Analyzer, InvalidLimit> {
        self.check()?;
        Ok(Analyzer {
            limits: self.limits,
            admission: Admission::new(self.memory_budget, self.max_wait).into(),
            supervisor: Supervisor::new(self.stall_timeout),
        })
    }
}

impl Analyzer {
    /// Starts from the default limits.
    pub fn builder() -> Builder {
        Builder::DEFAULT
    }

    /// A tonic server with the HTTP/2 settings that this service needs. Add
    /// your own settings, layers and services to it, and this one.
    ///
    /// On any other server, uploads that wait for memory can hold up their
    /// connection, a vanished peer goes unnoticed, and the time spent in your
    /// layers lets tonic report a deadline as CANCELLED.
    pub fn server(&self) -> Server<http2::Layers> {
        http2::server(self.supervisor.stall_timeout)
    }

    /// The bytes of the memory budget that calls hold now.
    pub fn memory_used(&self) -> usize {
        self.admission.memory_used()
    }

    /// Each TCP connection is a caller.
    fn accept(&self, request: &mut Request<Body>) -> Result<(Call, &'static Method), Refusal> {
        let method = method_at(request.uri().path());
        let protocol = detect(ContentType::of(request.headers()), method, request)?;
        let method = method.ok_or_else(|| protocol.refusal(no_such_method()))?;
        let peer = (request.extensions().get()).and_then(TcpConnectInfo::remote_addr);
        let caller = peer.map_or(Caller::Unknown, |it| Caller::Connection(Peer::Tcp(it)));
        let mut call = Call::new(request, protocol, caller, &self.supervisor)?;
        call.span = tracing::debug_span!("call", method = method.name);
        Ok((call, method))
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Analyzer").finish_non_exhaustive()
    }
}

impl NamedService for Analyzer {
    const NAME: &'static str = SERVICE_NAME;
}

impl tower::Service<Request<Body>> for Analyzer {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let finish = without_body_for_head(&request);
        match (self.accept(&mut request), request.into_body()) {
            (Ok((call, method)), body) => {
                let response = exchange(self.clone(), call, method, body);
                response.map(finish).map(Ok).boxed()
            }
            (Err(refusal), body) => {
                discard(body);
                ok(finish(*refusal)).boxed()
            }
        }
    }
}
