//! The gRPC protocol: headers, framing and statuses.

mod headers;
mod request;
mod response;
mod supervised;

use std::{convert::Infallible, pin::pin, sync::Arc};

use futures_util::StreamExt;
use http::{HeaderValue, Request, Response, header::CONTENT_TYPE};
use tonic::{Status, body::Body, metadata::GRPC_CONTENT_TYPE};

pub(super) use self::headers::{deadline, stamp_deadline};
pub(super) use self::request::STREAM_WINDOW;
pub(crate) use self::supervised::Supervised;
use self::{request::Reader, response::Framer};
use super::{stall_guard, supervisor::Watch};
use crate::admission::{Answer, Call, SharedSolver};
use crate::{rpc::Method, wire::Encoding};

pub(super) fn serve(
    solver: Arc<SharedSolver>,
    method: &'static Method,
    call: Call,
    watch: Watch,
    request: Request<Body>,
) -> impl Future<Output = Result<Response<Body>, Infallible>> {
    let inbound = headers::request_encoding(request.headers());
    let outbound = headers::reply_encoding(request.headers(), inbound.clone().unwrap_or(None));
    let inbox =
        inbound.map(|encoding| Reader::new(request.into_body(), encoding, watch.stall_timeout));
    async move {
        let answer = match inbox {
            Ok(inbox) => watch.over(pin!(solver.answer(method, &call, inbox))).await,
            Err(error) => Err(error),
        };
        Ok(with_encodings(match answer {
            Ok(answer) => reply(answer, outbound, watch),
            Err(error) => Status::from(error).into_http(),
        }))
    }
}

fn reply(answer: Answer, encoding: Option<Encoding>, watch: Watch) -> Response<Body> {
    let observer = watch.observer.clone();
    let chunks = answer.chunks(Framer(encoding)).map(move |chunk| {
        let chunk = chunk?;
        if let Some(observer) = &observer {
            observer.sent_moves(chunk.moves);
        }
        Ok(chunk.bytes)
    });
    let mut response = Response::new(stall_guard::body(chunks.boxed(), response::trailers, watch));
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    if let Some(encoding) = encoding {
        headers.insert(headers::ENCODING, HeaderValue::from_static(encoding.name()));
    }
    response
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
