//! What is particular to the Connect protocol: its headers, and how its calls end.

mod error;

use std::{pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderName, Response, header::CONTENT_LENGTH};
use http_body_util::Full;
use serde_json::json;
use tokio::time::Instant;
use tonic::{Code, Status, body::Body};

pub(super) use self::error::response as error_response;
use super::stall_guard::{self, UNCHARGED_BYTES};
use super::{Call, call::Deadline, encoder::Chunks, reader::PREFIX_BYTES};
use crate::{admission::Account, api::Error, wire::Encoding};

pub(super) const STREAM_ENCODING_HEADERS: [HeaderName; 2] = [
    HeaderName::from_static("connect-content-encoding"),
    HeaderName::from_static("connect-accept-encoding"),
];
static VERSION: HeaderName = HeaderName::from_static("connect-protocol-version");
static TIMEOUT: HeaderName = HeaderName::from_static("connect-timeout-ms");
const END_OF_STREAM: u8 = 2;
const MAX_TIMEOUT_DIGITS: usize = 10;

/// The list is in the caller's order of preference. Without one, it accepts what it sent.
pub(super) fn reply_encoding<'a>(
    request: Option<Encoding>,
    accepted: impl Iterator<Item = &'a [u8]>,
) -> Option<Encoding> {
    let mut accepted = accepted.peekable();
    match accepted.peek() {
        Some(_) => (accepted.take_while(|name| name != b"identity")).find_map(Encoding::named),
        None => request,
    }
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
    let first = async { chunks.next().await.expect("a reply has a message") };
    let mut message = match call.run(pin!(first)).await {
        Ok(message) => message,
        Err(status) => return call.refuse(status),
    };
    let is_compressed = message.bytes.split_to(PREFIX_BYTES)[0] == 1;
    let encoding = call.compression.reply.filter(|_| is_compressed);
    let (protocol, len) = (call.protocol, message.bytes.len());
    let body = if len <= UNCHARGED_BYTES {
        call.end(&Status::ok(""));
        Body::new(Full::new(message.bytes))
    } else {
        // The rest has no message, but holds this one's memory until it is sent.
        stall_guard::body(
            call,
            stream::iter([Ok(message)]).chain(chunks).boxed(),
            Some(account),
        )
    };
    let mut response = protocol.response(body, encoding);
    response.headers_mut().insert(CONTENT_LENGTH, len.into());
    response
}

/// The last envelope of a stream, which is JSON whatever the messages are.
pub(super) fn end_of_stream(status: &Status) -> Bytes {
    let text = match status.code() {
        Code::Ok => json!({}).to_string(),
        _ => json!({ "error": error::json(status) }).to_string(),
    };
    let len = (text.len() as u32).to_be_bytes();
    [&[END_OF_STREAM], &len[..], text.as_bytes()]
        .concat()
        .into()
}
