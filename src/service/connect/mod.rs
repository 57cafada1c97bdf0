//! What is particular to the Connect protocol: its headers, and how its calls end.

mod error;
mod query;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use http::header::{AUTHORIZATION, CACHE_CONTROL, CONTENT_LENGTH, VARY};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response};
use http_body_util::Full;
use serde_json::{Value, json};
use tokio::time::Instant;
use tonic::{Code, Status, body::Body};

pub(super) use self::{error::response as error_response, query::Query};
use super::encoder::{self, Chunks};
use super::stall_guard::{self, UNCHARGED_BYTES};
use super::{Call, call::Deadline, reader::PREFIX_BYTES};
use crate::{admission::Account, api::Error};

pub(super) const STREAM_ENCODING_HEADERS: [HeaderName; 2] = [
    HeaderName::from_static("connect-content-encoding"),
    HeaderName::from_static("connect-accept-encoding"),
];
static VERSION: HeaderName = HeaderName::from_static("connect-protocol-version");
static TIMEOUT: HeaderName = HeaderName::from_static("connect-timeout-ms");
const END_OF_STREAM: u8 = 2;
const MAX_TIMEOUT_DIGITS: usize = 10;

/// Which caches may keep the reply to a GET.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Caches {
    Any,
    /// It was asked for with a token.
    Private,
}

pub(super) fn caches(request: &Request<Body>) -> Option<Caches> {
    (request.method() == Method::GET).then(|| match request.headers().get(AUTHORIZATION) {
        Some(_) => Caches::Private,
        None => Caches::Any,
    })
}

/// Also refuses any other version of the protocol.
pub(super) fn deadline(headers: &HeaderMap) -> Result<Option<Deadline>, Error> {
    if headers.get(&VERSION).is_some_and(|version| version != "1") {
        return Err(Error::InvalidHeader("connect-protocol-version must be 1"));
    }
    let Some(digits) = headers.get(&TIMEOUT) else {
        return Ok(None);
    };
    let text = (digits.to_str().ok()).filter(|text| text.len() <= MAX_TIMEOUT_DIGITS);
    let timeout = Duration::from_millis(text.and_then(|text| text.parse().ok()).ok_or(
        Error::InvalidHeader("connect-timeout-ms must be a number of at most 10 digits"),
    )?);
    let at = Instant::now() + timeout;
    Ok(Some(Deadline { timeout, at }))
}

/// The headers tell what the message's prefix would, so they wait until it is encoded.
pub(super) async fn unary_response(
    call: Call,
    mut chunks: Chunks,
    account: Arc<Account>,
) -> Response<Body> {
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

/// What a stream that has begun says of its failure.
pub(super) fn failure(status: &Status) -> Value {
    json!({ "error": error::json(status) })
}

/// The last envelope of a stream, which is JSON whatever the messages are.
pub(super) fn end_of_stream(status: &Status) -> Bytes {
    let text = match status.code() {
        Code::Ok => json!({}).to_string(),
        _ => failure(status).to_string(),
    };
    let len = (text.len() as u32).to_be_bytes();
    [&[END_OF_STREAM], &len[..], text.as_bytes()]
        .concat()
        .into()
}
