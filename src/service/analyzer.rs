//! The tower service, which routes each call to its RPC.
//!
//! tonic's generated server allocates, inflates and decodes a request on an
//! async thread before any handler could refuse it or charge it to a budget.
//! This one hands the unread body to the shared solver instead.

use std::task::{Context, Poll};
use std::{convert::Infallible, fmt, sync::Arc};

use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::{Status, body::Body, server::NamedService, transport::Server};

use super::builder::{Builder, InvalidLimit};
use super::protocol::{NotACall, Protocol, route};
use super::{
    connection, exchange, reader, stall_guard::Copies, supervisor::Supervisor, terms::Terms,
    transport,
};
use crate::admission::{Call, Load, SharedSolver};
use crate::api::proto::game_analyzer_server::SERVICE_NAME;
use crate::rpc::Method;

/// The `GameAnalyzer` service. Clones share one memory budget.
#[derive(Clone)]
pub struct Analyzer(Arc<Shared>);

struct Shared {
    solver: Arc<SharedSolver>,
    supervisor: Supervisor,
}

impl Builder {
    /// The service with these limits.
    ///
    /// # Errors
    ///
    /// [`InvalidLimit`] if one is out of its range.
    pub fn build(self) -> Result<Analyzer, InvalidLimit> {
        self.check()?;
        Ok(Analyzer(Arc::new(Shared {
            solver: SharedSolver::new(self.limits, self.memory_budget, self.max_wait).into(),
            supervisor: Supervisor::new(self.stall_timeout),
        })))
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
    pub fn server(&self) -> Server<transport::Layers> {
        transport::server(self.0.supervisor.stall_timeout)
    }

    /// The bytes of the memory budget that calls hold now.
    pub fn memory_used(&self) -> usize {
        self.load().memory_used
    }

    pub(crate) fn load(&self) -> Load {
        self.0.solver.load()
    }

    pub(crate) fn supervisor(&self) -> &Supervisor {
        &self.0.supervisor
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

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let accepted = match accept(&request) {
            Ok(accepted) => accepted,
            Err(refusal) => {
                reader::discard(request.into_body());
                return Box::pin(std::future::ready(Ok(*refusal)));
            }
        };
        let ((_, method, terms), caller) = (&accepted, connection::caller(request.extensions()));
        let watch = self
            .0
            .supervisor
            .watch(terms.deadline, request.extensions());
        let call = Call {
            caller,
            account: self.0.solver.open_account(caller),
            span: match &watch.observer {
                Some(observer) => observer.span().clone(),
                None => tracing::debug_span!("call", method = method.name),
            },
        };
        if let Some(copies) = request.extensions().get::<Copies>() {
            copies.belong_to(&call.account);
        }
        let solver = Arc::clone(&self.0.solver);
        Box::pin(exchange::serve(
            solver,
            accepted,
            call,
            watch,
            request.into_body(),
        ))
    }
}

/// What a request's head asks for, or its refusal.
fn accept(
    request: &Request<Body>,
) -> Result<(Protocol, &'static Method, Terms), Box<Response<Body>>> {
    let protocol = Protocol::of(request).map_err(NotACall::into_response)?;
    let unknown = || protocol.refusal(Status::unimplemented("GameAnalyzer has no such method"));
    let method = route(request.uri().path()).ok_or_else(unknown)?;
    let terms = (protocol.terms(request)).map_err(|error| protocol.refusal(error.into()))?;
    Ok((protocol, method, terms))
}
