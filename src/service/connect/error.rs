//! A status as Connect tells it: a JSON error, and an HTTP status.

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, Response, StatusCode};
use prost::Message;
use prost_types::Any;
use serde_json::{Value, json};
use tonic::{Code, Status, body::Body};
use tonic_types::{StatusExt, pb};

const ERROR_INFO: &str = "google.rpc.ErrorInfo";

/// That of a unary call, or of a plain stream that has not begun.
pub(in crate::service) fn response(status: &Status) -> Response<Body> {
    let mut response = Response::new(Body::new(format!("{}\n", json(status))));
    let (_, number) = name_and_http_status(status.code());
    *response.status_mut() = StatusCode::from_u16(number).expect("each has three digits");
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    if status.code() == Code::Unauthenticated {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    if let Some(delay) = (status.get_details_retry_info()).and_then(|info| info.retry_delay) {
        headers.insert(RETRY_AFTER, delay.as_secs().into());
    }
    response
}

pub(super) fn json(status: &Status) -> Value {
    let mut details = pb::Status::decode(status.details())
        .unwrap_or_default()
        .details;
    // The reason comes first, where a script can find it.
    details.sort_by_key(|any| !any.type_url.ends_with(ERROR_INFO));
    json!({
        "code": name_and_http_status(status.code()).0,
        "message": status.message(),
        "details": Vec::from_iter(details.iter().map(detail)),
    })
}

/// `debug` shows the reason to callers that have no protobuf library.
fn detail(any: &Any) -> Value {
    let name = any.type_url.rsplit('/').next();
    let mut detail = json!({ "type": name, "value": STANDARD_NO_PAD.encode(&any.value) });
    if name == Some(ERROR_INFO)
        && let Ok(info) = pb::ErrorInfo::decode(&*any.value)
    {
        detail["debug"] = json!({ "reason": info.reason, "domain": info.domain });
        if !info.metadata.is_empty() {
            detail["debug"]["metadata"] = json!(info.metadata);
        }
    }
    detail
}

/// For the codes that the service raises.
fn name_and_http_status(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::Unauthenticated => ("unauthenticated", 401),
        _ => ("unknown", 500),
    }
}
