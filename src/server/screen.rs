//! A layer that looks at each request's head, and answers those that it does not let in.

use std::future::{Ready, ready};
use std::task::{Context, Poll};

use futures_util::future::Either;
use http::{Request, Response};
use tonic::body::Body;
use tower::{Layer, Service};

use crate::service;

/// The function gives the refusal, if there is one.
pub(super) struct ScreenLayer<F>(pub(super) F);

impl<S, F: Clone> Layer<S> for ScreenLayer<F> {
    type Service = Screen<S, F>;

    fn layer(&self, inner: S) -> Screen<S, F> {
        let refusal = self.0.clone();
        Screen { inner, refusal }
    }
}

#[derive(Clone)]
pub(super) struct Screen<S, F> {
    inner: S,
    refusal: F,
}

impl<S, F> Service<Request<Body>> for Screen<S, F>
where
    S: Service<Request<Body>, Response = Response<Body>>,
    F: Fn(&mut Request<Body>) -> Option<Response<Body>>,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = Either<S::Future, Ready<Result<Response<Body>, S::Error>>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        match (self.refusal)(&mut request) {
            Some(refusal) => {
                service::discard(request.into_body());
                Either::Right(ready(Ok(refusal)))
            }
            None => Either::Left(self.inner.call(request)),
        }
    }
}
