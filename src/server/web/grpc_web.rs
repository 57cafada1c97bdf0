//! gRPC-Web, which `tonic-web` translates to gRPC and back.
//!
//! It knows only one spelling of each media type, and base64 only in one piece. So it is given
//! those spellings, and a request's base64 is decoded here.

use std::sync::{Arc, Weak};

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use bytes::Bytes;
use futures_util::{FutureExt, TryStreamExt, future::BoxFuture, stream};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tonic::{Status, body::Body};
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, service_fn};

use crate::service::{self, ContentType};
use crate::{admission::Account, api::Error};

const BINARY: &str = "application/grpc-web";
const TEXT: &str = "application/grpc-web-text";
const REPLIES: [(&str, &str); 4] = [
    (BINARY, BINARY),
    ("application/grpc-web+proto", BINARY),
    (TEXT, TEXT),
    ("application/grpc-web-text+proto", TEXT),
];
/// The characters that stand for three bytes.
const GROUP: usize = 4;

pub(in crate::server) fn translate_grpc_web(
    mut request: Request<Body>,
    content_type: ContentType,
    grpc: impl Fn(Request<Body>) -> BoxFuture<'static, Response<Body>>,
) -> BoxFuture<'static, Response<Body>> {
    let reply = service::negotiate(request.headers(), &REPLIES).unwrap_or(BINARY);
    let headers = request.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(BINARY));
    headers.insert(ACCEPT, HeaderValue::from_static(reply));
    let decoded = |request: Request<Body>| match content_type {
        ContentType::GrpcWebText => request.map(decode),
        _ => request,
    };
    let mut translator =
        GrpcWebLayer::new().layer(service_fn(|it| grpc(decoded(it)).never_error()));
    Box::pin(translator.call(request).map(move |Ok(response)| {
        // A reply in text is a copy in base64.
        match response.extensions().get::<Weak<Account>>().cloned() {
            Some(account) if reply == TEXT => response.map(|body| {
                let charge = move |copy| service::charge(account.upgrade().as_ref(), copy);
                Body::new(body.map_frame(move |frame| frame.map_data(&charge)))
            }),
            _ => response,
        }
    }))
}

/// The text may have line ends, and be made of pieces that are each padded.
fn decode(text: Body) -> Body {
    let start = Some((text.into_data_stream(), Vec::new()));
    let frames = stream::try_unfold(start, async |state| {
        let Some((mut frames, mut text)) = state else {
            return Ok::<_, Status>(None);
        };
        let (rest, frame) = match frames.try_next().await? {
            Some(frame) => {
                text.extend(frame.iter().filter(|it| !it.is_ascii_whitespace()));
                let partial_group = text.split_off(text.len() / GROUP * GROUP);
                (Some((frames, partial_group)), decode_pieces(&text))
            }
            None => (None, decode_pieces(&text)),
        };
        Ok(Some((Frame::data(frame?), rest)))
    });
    Body::new(StreamBody::new(frames))
}

fn decode_pieces(text: &[u8]) -> Result<Bytes, Status> {
    let mut bytes = Vec::with_capacity(text.len());
    for piece in text.chunk_by(|&before, &next| before != b'=' || next == b'=') {
        if STANDARD_PAD_INDIFFERENT
            .decode_vec(piece, &mut bytes)
            .is_err()
        {
            let error = Error::malformed("it is not valid base64, as gRPC-Web's text must be");
            let mut status = Status::from(error.clone());
            status.set_source(Arc::new(error));
            return Err(status);
        }
    }
    Ok(bytes.into())
}
