//! Tells which protocol a request speaks, or why it is no call.

use http::header::{ALLOW, CONTENT_ENCODING};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use http_body_util::Full;
use tonic::{Status, body::Body};

use super::headers::{ContentType, negotiate};
use super::{PlainStream, Protocol, Refusal, connect::Query, discard};
use crate::api::{Error, proto::game_analyzer_server::SERVICE_NAME};
use crate::rpc::{METHODS, Method, Output};
use crate::wire::Format;

pub(crate) fn method_at(path: &str) -> Option<&'static Method> {
    let names = path.strip_prefix('/')?.split_once('/')?;
    METHODS.iter().find(|it| names == (SERVICE_NAME, it.name))
}

/// A HEAD is answered as a GET.
pub(crate) fn is_get(request: &Request<Body>) -> bool {
    matches!(*request.method(), http::Method::GET | http::Method::HEAD)
}

/// Finishes the response to `request`. hyper leaves a HEAD's body out only over HTTP/1.
pub(crate) fn without_body_for_head<B>(
    request: &Request<B>,
) -> impl Fn(Response<Body>) -> Response<Body> + use<B> {
    let is_head = request.method() == http::Method::HEAD;
    move |response| response.map(|body| if is_head { Body::empty() } else { body })
}

/// Fails unless `request` is a call in a protocol that can carry `method`. gRPC can carry other services' too.
///
/// A GET is given the body and the `content-encoding` that its query stands for.
pub(crate) fn detect(
    content_type: Option<ContentType>,
    method: Option<&Method>,
    request: &mut Request<Body>,
) -> Result<Protocol, Refusal> {
    let takes_one_message = method.is_some_and(Method::takes_one_message);
    let takes_get = takes_one_message && matches!(content_type, None | Some(ContentType::Bare(_)));
    let is_http1 = request.version() < Version::HTTP_2;
    let is_get = is_get(request);
    match (request.method(), content_type, method) {
        (.., Some(method)) if is_get && takes_get => {
            bare(move_query_to_body(request)?, method, request)
        }
        (.., None) if is_get => Err(no_such_path(request)),
        (verb, ..) if verb != http::Method::POST => Err(wrong_verb(if takes_get {
            "GET, HEAD, POST"
        } else {
            "POST"
        })),
        (_, Some(ContentType::Bare(format)), Some(method)) => {
            match bare(format, method, request)? {
                // Whoever posts protobuf does not expect JSON back.
                Protocol::Plain(Format::Protobuf, PlainStream::Lines) => Err(match method.output {
                    Output::Rows => {
                        let cause = format!(
                            "application/proto needs accept: {}",
                            PlainStream::Table.content_type()
                        );
                        not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, &cause)
                    }
                    _ => wrong_type(method),
                }),
                protocol => Ok(protocol),
            }
        }
        (_, Some(_), Some(method)) if is_http1 && !takes_one_message => Err(needs_http2(&format!(
            "Unless it is plain JSON, {}",
            method.name
        ))),
        (_, Some(ContentType::Grpc), _) => Ok(Protocol::Grpc),
        (_, Some(ContentType::Enveloped(format)), Some(method)) if !method.is_unary() => {
            Ok(Protocol::ConnectStream(format))
        }
        (_, _, Some(method)) => Err(wrong_type(method)),
        (_, _, None) => Err(no_such_path(request)),
    }
}

/// The protocol of a request that is one bare message. A stream's form follows `accept`.
fn bare(format: Format, method: &Method, request: &Request<Body>) -> Result<Protocol, Refusal> {
    if method.is_unary() {
        return Ok(Protocol::ConnectUnary(format));
    }
    let streams = PlainStream::offered_by(method).iter();
    let mut offers = Vec::from_iter(streams.clone().map(|&it| (it.content_type(), it)));
    // Many libraries ask for this by themselves.
    offers.push(("application/json", PlainStream::Lines));
    let stream = negotiate(request.headers(), &offers).ok_or_else(|| {
        let types = Vec::from_iter(streams.map(|it| it.content_type())).join(" or ");
        let cause = format!(
            "{} answers in {types}, which accept leaves out",
            method.name
        );
        not_a_call(StatusCode::NOT_ACCEPTABLE, &cause)
    })?;
    Ok(Protocol::Plain(format, stream))
}

fn move_query_to_body(request: &mut Request<Body>) -> Result<Format, Refusal> {
    let refuse = |error: Error| Protocol::JSON.refusal(error.into());
    let query = Query::parse(request.uri().query().unwrap_or_default());
    let query = query.map_err(refuse)?.ok_or_else(|| {
        let cause = "a GET's encoding must be json or proto, as in ?encoding=json&message={}";
        not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause)
    })?;
    let compression = HeaderValue::from_bytes(&query.compression).map_err(|_| {
        let name = String::from_utf8_lossy(&query.compression);
        refuse(Error::UnsupportedEncoding(name.into_owned()))
    })?;
    request.headers_mut().insert(CONTENT_ENCODING, compression);
    let body = Body::new(Full::new(bytes::Bytes::from(query.message)));
    discard(std::mem::replace(request.body_mut(), body));
    Ok(query.format)
}

pub(crate) fn no_such_method() -> Status {
    Status::unimplemented("GameAnalyzer has no such method")
}

pub(crate) fn needs_http2(what: &str) -> Refusal {
    let cause = format!("{what} needs HTTP/2");
    not_a_call(StatusCode::HTTP_VERSION_NOT_SUPPORTED, &cause)
}

/// For a server that speaks nothing else.
#[cfg(feature = "cli")]
pub(crate) fn needs_grpc(request: &Request<Body>) -> Refusal {
    if request.method() != http::Method::POST {
        return wrong_verb("POST");
    }
    let cause = "the content-type must be application/grpc";
    not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause)
}

fn no_such_path(request: &Request<Body>) -> Refusal {
    if !request.uri().path().starts_with("/grpc.") {
        let cause = format!("there is no such method; paths are as in /{SERVICE_NAME}/Predict");
        return not_a_call(StatusCode::NOT_FOUND, &cause);
    }
    if request.method() != http::Method::POST {
        return wrong_verb("POST");
    }
    let cause =
        format!("the content-type must be {GRPC_TYPES}; with buf curl, add --protocol grpc");
    not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, &cause)
}

const GRPC_TYPES: &str = "application/grpc, application/grpc-web or application/grpc-web-text";

fn wrong_type(method: &Method) -> Refusal {
    let connect = match method.is_unary() {
        true => "application/proto",
        false => "application/connect+json, application/connect+proto",
    };
    let name = method.name;
    let cause =
        format!("the content-type for {name} must be application/json, {connect}, {GRPC_TYPES}");
    not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, &cause)
}

fn wrong_verb(allowed: &'static str) -> Refusal {
    let cause = format!(
        "the HTTP method must be {}",
        allowed.replace(", HEAD,", " or")
    );
    let mut response = not_a_call(StatusCode::METHOD_NOT_ALLOWED, &cause);
    (response.headers_mut()).insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

/// A refusal that a client sees as one, even if it knows only HTTP.
fn not_a_call(http_status: StatusCode, cause: &str) -> Refusal {
    let mut response = Protocol::JSON.refusal(Error::UnsupportedProtocol(cause.to_owned()).into());
    *response.status_mut() = http_status;
    response
}
