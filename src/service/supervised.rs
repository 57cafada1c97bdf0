//! Gives a call to one of tonic's own services the deadline, stall guard and shutdown that ours have.

use std::{convert::Infallible, pin::pin};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::Response;
use http_body::{Body as _, Frame};
use http_body_util::BodyStream;
use tokio_stream::StreamExt;
use tonic::{Code, Status, body::Body};

use super::{Call, encoder::Chunk, stall_guard};
use crate::api::Error;

/// The service must have nothing to wait for, before its `response`, but a tiny request.
pub(crate) async fn supervise(
    call: Call,
    response: BoxFuture<'static, Result<Response<Body>, Infallible>>,
) -> Response<Body> {
    let stall_timeout = call.supervisor.stall_timeout;
    let response = async {
        let waited = tokio::time::timeout(stall_timeout, response).await;
        waited.map_err(|_| Error::Stalled(stall_timeout))
    };
    match call.run(pin!(response)).await {
        Err(error) => call.refuse(error.into()),
        Ok(Ok(response)) if response.body().is_end_stream() => {
            call.end(response.extensions().get().unwrap_or(&Status::ok("")));
            response
        }
        Ok(Ok(response)) => response.map(|body| {
            let chunks = BodyStream::new(body).filter_map(|it| it.and_then(chunk).transpose());
            stall_guard::body(call, Box::pin(chunks), None)
        }),
    }
}

/// A frame's data, or the failure that its trailers tell.
fn chunk(frame: Frame<Bytes>) -> Result<Option<Chunk>, Status> {
    match frame.trailers_ref().and_then(Status::from_header_map) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok((frame.into_data().ok()).map(|bytes| Chunk { bytes, moves: 0 })),
    }
}
