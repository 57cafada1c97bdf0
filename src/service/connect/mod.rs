//! What is particular to the Connect protocol: its headers, and how its calls end.

mod error;

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName};
use http_body::Frame;
use serde_json::json;
use tokio::time::Instant;
use tonic::{Code, Status};

pub(super) use self::error::response as error_response;
use super::terms::{self, Terms};
use crate::{admission::Deadline, api::Error, wire::Encoding};

static VERSION: HeaderName = HeaderName::from_static("connect-protocol-version");
static TIMEOUT: HeaderName = HeaderName::from_static("connect-timeout-ms");
const END_OF_STREAM: u8 = 2;
const MAX_TIMEOUT_DIGITS: usize = 10;

pub(super) fn terms(
    headers: &HeaderMap,
    [used, accepted]: [HeaderName; 2],
) -> Result<Terms, Error> {
    if headers.get(&VERSION).is_some_and(|version| version != "1") {
        return Err(Error::InvalidHeader("connect-protocol-version must be 1"));
    }
    let inbound = terms::encoding(headers, used)?;
    // The list is in the caller's order of preference. Without one, it accepts what it sent.
    let outbound = match headers.contains_key(&accepted) {
        true => (terms::listed(headers, accepted).take_while(|name| name != b"identity"))
            .find_map(Encoding::named),
        false => inbound,
    };
    let timeout = headers.get(&TIMEOUT);
    Ok(Terms {
        deadline: timeout.map(|text| deadline(text.as_bytes())).transpose()?,
        inbound,
        outbound,
    })
}

fn deadline(digits: &[u8]) -> Result<Deadline, Error> {
    let text = str::from_utf8(digits)
        .ok()
        .filter(|text| text.len() <= MAX_TIMEOUT_DIGITS);
    let timeout = Duration::from_millis(text.and_then(|text| text.parse().ok()).ok_or(
        Error::InvalidHeader("connect-timeout-ms must be a number of at most 10 digits"),
    )?);
    let at = Instant::now() + timeout;
    Ok(Deadline { timeout, at })
}

/// A unary reply has no place for a failure once its headers are out.
pub(super) fn end_of_message(status: &Status) -> Option<Frame<Bytes>> {
    (status.code() == Code::Ok).then(|| Frame::data(Bytes::new()))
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
