//! The `GameAnalyzer` service, as tonic mounts it.
//!
//! tonic's generated server allocates, inflates and decodes a request on an
//! async thread before any handler could refuse it or charge it to a budget.
//! This one hands the unread body to the shared solver instead.

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use http::{HeaderValue, Request, Response, header::CONTENT_TYPE};
use prometheus::IntCounter;
use tonic::{Status, body::Body, metadata::GRPC_CONTENT_TYPE, server::NamedService};

use super::compression::{self, Encoding};
use super::method::{METHODS, Method};
use super::{reply, shared_solver::SharedSolver};
use crate::api::{Error, Rpc, proto::game_analyzer_server::SERVICE_NAME};

#[derive(Clone)]
pub(super) struct Analyzer {
    solver: Arc<SharedSolver>,
    moves_streamed: IntCounter,
}

impl Analyzer {
    pub(super) fn new(solver: SharedSolver, moves_streamed: IntCounter) -> Self {
        let solver = Arc::new(solver);
        Self {
            solver,
            moves_streamed,
        }
    }

    async fn answer(self, rpc: Rpc, request: Request<Body>) -> Result<Response<Body>, Error> {
        let (head, body) = request.into_parts();
        let inbound = Encoding::of_request(&head.headers)?;
        let outbound = inbound.and_then(|encoding| encoding.for_reply(&head.headers));
        let (reply, job) = self.solver.answer(rpc, body, inbound).await?;
        let mut response = Response::new(reply::body(reply, job, outbound, self.moves_streamed));
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
        if let Some(encoding) = outbound {
            headers.insert(
                compression::ENCODING,
                HeaderValue::from_static(encoding.name()),
            );
        }
        Ok(response)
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
        let analyzer = self.clone();
        Box::pin(async move {
            let answered = match METHODS[Method::index(request.uri().path())].rpc {
                Some(rpc) => analyzer.answer(rpc, request).await.map_err(Status::from),
                None => Err(Status::unimplemented("GameAnalyzer has no such method")),
            };
            let mut response = answered.unwrap_or_else(Status::into_http);
            let supported = HeaderValue::from_static(compression::SUPPORTED);
            response
                .headers_mut()
                .insert(compression::ACCEPT_ENCODING, supported);
            Ok(response)
        })
    }
}
