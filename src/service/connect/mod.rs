//! What is particular to the Connect protocol: its headers, and how its calls end.

mod error;
mod query;

use std::time::Duration;

use bytes::Bytes;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderName, Request};
use serde_json::{Value, json};
use tokio::time::Instant;
use tonic::{Code, Status, body::Body};

pub(super) use self::{error::response as error_response, query::Query};
use super::headers::Deadline;
use crate::api::Error;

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
    super::is_get(request).then(|| match request.headers().get(AUTHORIZATION) {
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
