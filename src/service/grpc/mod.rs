//! The gRPC protocol: headers, framing and statuses.

mod headers;
mod request;
mod response;
mod supervised;

use std::{convert::Infallible, pin::pin, sync::Arc};

use futures_util::StreamExt;
use http::header::{ALLOW, CONTENT_TYPE};
use http::{HeaderValue, Request, Response, StatusCode};
use tonic::{Status, body::Body, metadata::GRPC_CONTENT_TYPE};

pub(super) use self::headers::{deadline, stamp_deadline};
pub(super) use self::request::STREAM_WINDOW;
use self::{request::Reader, response::Framer};
pub(crate) use self::{request::discard, supervised::Supervised};
use super::{stall_guard, supervisor::Watch};
use crate::admission::{Answer, Call, Direction, Patience, SharedSolver};
use crate::{api::Error, rpc::Method, wire::Encoding};

pub(super) fn serve(
    solver: Arc<SharedSolver>,
    method: &'static Method,
    call: Call,
    watch: Watch,
    request: Request<Body>,
) -> impl Future<Output = Result<Response<Body>, Infallible>> {
    let inbound = headers::request_encoding(request.headers());
    let encoding = inbound.clone().unwrap_or(None);
    let outbound = headers::reply_encoding(request.headers(), encoding);
    let account = Some(Arc::clone(&call.account));
    let patience = Patience::new(Direction::Upload, Some(watch.stall_timeout), account);
    let inbox = Reader::new(request.into_body(), encoding, patience);
    let inbox = inbound.map(|_| inbox);
    async move {
        let answer = match inbox {
            Ok(inbox) => watch.over(pin!(solver.answer(method, &call, inbox))).await,
            Err(error) => Err(error),
        };
        Ok(with_encodings(match answer {
            Ok(answer) => reply(answer, outbound, watch, call),
            Err(error) => Status::from(error).into_http(),
        }))
    }
}

fn reply(answer: Answer, encoding: Option<Encoding>, watch: Watch, call: Call) -> Response<Body> {
    let observer = watch.observer.clone();
    let chunks = answer.chunks(Framer(encoding)).map(move |chunk| {
        let chunk = chunk?;
        if let Some(observer) = &observer {
            observer.sent_moves(chunk.moves);
        }
        Ok(chunk.bytes)
    });
    let body = stall_guard::body(
        chunks.boxed(),
        response::trailers,
        watch,
        Some(call.account),
    );
    let mut response = Response::new(body);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, GRPC_CONTENT_TYPE);
    if let Some(encoding) = encoding {
        headers.insert(headers::ENCODING, HeaderValue::from_static(encoding.name()));
    }
    response
}

/// Refuses what is not a gRPC call, such that a client that knows only HTTP sees a failure too.
pub(crate) fn wrong_protocol(request: &Request<Body>) -> Option<Response<Body>> {
    let (status, cause) = if request.method() != http::Method::POST {
        (StatusCode::METHOD_NOT_ALLOWED, "its method is not POST")
    } else if !headers::is_grpc(request.headers()) {
        let cause = "its content-type is not application/grpc";
        (StatusCode::UNSUPPORTED_MEDIA_TYPE, cause)
    } else {
        return None;
    };
    let mut response = Status::from(Error::malformed(cause)).into_http();
    *response.status_mut() = status;
    (response.headers_mut()).insert(ALLOW, HeaderValue::from_static("POST"));
    Some(response)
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
