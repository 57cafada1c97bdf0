//! The layer that checks bearer tokens, and names the caller by its token.

mod tokens;

use std::future::{Ready, ready};
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::Either;
use http::{Request, Response};
use tonic::{Status, body::Body};
use tower::Service;

pub(crate) use self::tokens::{Tokens, read as read_tokens};

/// Probes and balancers cannot be expected to carry a token.
const OPEN_PATHS: [&str; 2] = [
    "/grpc.health.v1.Health/Check",
    "/grpc.health.v1.Health/Watch",
];

#[derive(Clone)]
pub(super) struct Auth<S> {
    inner: S,
    /// Without any, every call is let in.
    tokens: Option<Arc<Tokens>>,
}

impl<S> Auth<S> {
    pub(super) fn new(inner: S, tokens: Option<Arc<Tokens>>) -> Self {
        Self { inner, tokens }
    }
}

impl<S: Service<Request<Body>, Response = Response<Body>>> Service<Request<Body>> for Auth<S> {
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<Response<Body>, S::Error>>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        if let Some(tokens) = &self.tokens
            && !OPEN_PATHS.contains(&request.uri().path())
        {
            match tokens.check(request.headers()) {
                Ok(caller) => _ = request.extensions_mut().insert(caller),
                Err(error) => return Either::Right(ready(Ok(Status::from(error).into_http()))),
            }
        }
        Either::Left(self.inner.call(request))
    }
}
