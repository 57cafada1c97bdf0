//! The gRPC protocol: headers, framing and statuses.

mod headers;
mod request;
mod response;
mod supervised;

use futures_util::StreamExt;
use http::{HeaderValue, Request, Response, header::CONTENT_TYPE};
use tonic::{Status, body::Body, metadata::GRPC_CONTENT_TYPE};

pub(super) use self::headers::{deadline, stamp_deadline};
pub(super) use self::request::STREAM_WINDOW;
pub(crate) use self::supervised::Supervised;
use self::{request::Reader, response::Framer};
use super::{stall_guard, supervisor::Watch};
use crate::admission::{Call, SharedSolver};
use crate::rpc::Method;

pub(super) async fn serve(
    solver: &SharedSolver,
    method: &Method,
    call: &Call,
    watch: Watch,
    request: Request<Body>,
) -> Response<Body> {
    let answered: Result<_, Status> = async {
        let (head, body) = request.into_parts();
        let inbound = headers::request_encoding(&head.headers)?;
        let outbound = headers::reply_encoding(&head.headers, inbound);
        let inbox = Reader::new(body, inbound, watch.stall_timeout);
        let answer = watch.over(solver.answer(method, call, inbox)).await?;

        let observer = watch.observer.clone();
        let chunks = answer.chunks(Framer(outbound)).map(move |chunk| {
            let chunk = chunk?;
            if let Some(observer) = &observer {
                observer.sent_moves(chunk.moves);
            }
            Ok(chunk.bytes)
        });
        let mut response = Response::new(stall_guard::body(chunks, response::trailers, watch));
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
        if let Some(encoding) = outbound {
            headers.insert(headers::ENCODING, HeaderValue::from_static(encoding.name()));
        }
        Ok(response)
    }
    .await;
    with_encodings(answered.unwrap_or_else(Status::into_http))
}

pub(super) fn unknown_method() -> Response<Body> {
    with_encodings(Status::unimplemented("GameAnalyzer has no such method").into_http())
}

fn with_encodings(mut response: Response<Body>) -> Response<Body> {
    let supported = HeaderValue::from_static(headers::SUPPORTED_ENCODINGS);
    response
        .headers_mut()
        .insert(headers::ACCEPT_ENCODING, supported);
    response
}
