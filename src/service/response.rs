//! The responses whose head waits for the reply's first message.

use std::sync::Arc;

use http::header::{CACHE_CONTROL, CONTENT_LENGTH, VARY};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::Full;
use tonic::{Status, body::Body};

use super::encoder::{self, Chunks};
use super::stall_guard::{self, UNCHARGED_BYTES};
use super::{Call, connect::Caches, plain::add_headers, reader::PREFIX_BYTES};
use crate::admission::Account;

/// Connect's headers tell what the message's prefix would.
pub(super) async fn unary(call: Call, mut chunks: Chunks, account: Arc<Account>) -> Response<Body> {
    let mut message = match encoder::first(&mut chunks, &call).await {
        Ok(message) => message.expect("a reply has a message"),
        Err(status) => return call.refuse(status),
    };
    let is_compressed = message.bytes.split_to(PREFIX_BYTES)[0] == 1;
    let encoding = call.compression.reply.filter(|_| is_compressed);
    let (protocol, caches, len) = (call.protocol, call.caches, message.bytes.len());
    let body = if len <= UNCHARGED_BYTES {
        call.end(&Status::ok(""));
        Body::new(Full::new(message.bytes))
    } else {
        // The rest has no message, but holds this one's memory until it is sent.
        stall_guard::body(call, encoder::prepend(message, chunks), Some(account))
    };
    let mut response = protocol.response(body, encoding);
    let headers = response.headers_mut();
    headers.insert(CONTENT_LENGTH, len.into());
    if caches.is_some() {
        headers.insert(VARY, HeaderValue::from_static("accept-encoding"));
    }
    if caches == Some(Caches::Private) {
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("private"));
    }
    response
}

/// A failure before the first message has its HTTP status.
pub(super) async fn plain(call: Call, mut chunks: Chunks, account: Arc<Account>) -> Response<Body> {
    match encoder::first(&mut chunks, &call).await {
        Ok(Some(first)) => stall_guard::response(call, encoder::prepend(first, chunks), account),
        // All events were had before. This status stops an `EventSource`.
        Ok(None) => {
            call.end(&Status::ok(""));
            let mut response = Response::new(Body::empty());
            *response.status_mut() = StatusCode::NO_CONTENT;
            add_headers(response.headers_mut());
            response
        }
        Err(status) => call.refuse(status),
    }
}
