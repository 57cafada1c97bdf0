//! Gives one of tonic's own services the deadlines, stall guard and shutdown that ours has.

use std::task::{Context, Poll};
use std::{convert::Infallible, pin::pin};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use http_body::{Body as _, Frame};
use http_body_util::BodyStream;
use tokio_stream::StreamExt;
use tonic::{Code, Status, body::Body, server::NamedService};
use tower::Service;

use super::{timeout, trailers};
use crate::api::Error;
use crate::service::{stall_guard, supervisor::Supervisor};

/// `S` must have nothing to wait for, before it replies, but a tiny request.
#[derive(Clone)]
pub(crate) struct Supervised<S>(pub(crate) S, pub(crate) Supervisor);

impl<S: NamedService> NamedService for Supervised<S> {
    const NAME: &'static str = S::NAME;
}

impl<S> Service<Request<Body>> for Supervised<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
    S::Future: Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.0.poll_ready(cx)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let watch = self
            .1
            .watch(timeout::deadline(&request), request.extensions());
        let (stall_timeout, response) = (watch.stall_timeout, self.0.call(request));
        Box::pin(async move {
            let response = async {
                let waited = tokio::time::timeout(stall_timeout, response).await;
                waited.map_err(|_| Error::Stalled(stall_timeout))
            };
            Ok(match watch.over(pin!(response)).await {
                Err(error) => Status::from(error).into_http(),
                Ok(Ok(response)) if response.body().is_end_stream() => response,
                Ok(Ok(response)) => response.map(|body| {
                    let chunks =
                        BodyStream::new(body).filter_map(|frame| frame.and_then(data).transpose());
                    stall_guard::body(Box::pin(chunks), trailers, watch, None)
                }),
            })
        })
    }
}

/// A frame's data, or the failure that its trailers tell.
fn data(frame: Frame<Bytes>) -> Result<Option<Bytes>, Status> {
    match frame.trailers_ref().and_then(Status::from_header_map) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(frame.into_data().ok()),
    }
}
