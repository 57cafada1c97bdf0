//! Tells a call's protocol, and leaves to each what differs between them.

use http::header::{ACCEPT_ENCODING, ALLOW, CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, Version};
use http_body::Frame;
use http_body_util::Full;
use tonic::{Status, body::Body};

use super::{connect, grpc, stall_guard::Ending, terms::Terms};
use crate::api::{Error, proto::game_analyzer_server::SERVICE_NAME};
use crate::rpc::{METHODS, Method};
use crate::wire::{Encoding, Format};

const ONLY_GRPC: &str = "the content-type must be application/grpc";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    /// gRPC-Web too, once `tonic-web` has translated it.
    Grpc,
    /// Each body is one bare message, and a failure has an HTTP status.
    ConnectUnary(Format),
    ConnectStream(Format),
}

/// Why a request is no call that can be served.
pub(crate) struct NotACall(StatusCode, String);

impl Protocol {
    pub(crate) fn of(request: &Request<Body>) -> Result<Self, NotACall> {
        let refuse = |status, cause: &str| Err(NotACall(status, cause.to_owned()));
        let wrong_type = |cause: &str| refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause);
        if request.method() != http::Method::POST {
            return refuse(StatusCode::METHOD_NOT_ALLOWED, "a call's method is POST");
        }
        let named = request.headers().get(CONTENT_TYPE).and_then(Self::named);
        let is_http1 = request.version() < Version::HTTP_2;
        if named == Some(Self::Grpc) && !is_http1 {
            return Ok(Self::Grpc);
        }
        match (named, route(request.uri().path())) {
            (_, Some(it)) if is_http1 && it.streams_requests() => {
                Err(NotACall::needs_http2(it.name))
            }
            (Some(Self::Grpc), _) => Ok(Self::Grpc),
            (Some(protocol @ Self::ConnectUnary(_)), Some(it)) if it.is_unary() => Ok(protocol),
            (Some(protocol @ Self::ConnectStream(_)), Some(it)) if !it.is_unary() => Ok(protocol),
            (_, None) if request.uri().path().starts_with("/grpc.") => wrong_type(ONLY_GRPC),
            (_, None) => {
                let cause =
                    format!("there is no such method; paths are as in /{SERVICE_NAME}/Predict");
                refuse(StatusCode::NOT_FOUND, &cause)
            }
            (_, Some(method)) => {
                let [json, protobuf] =
                    [Format::Json, Format::Protobuf].map(|format| match method.is_unary() {
                        true => Self::ConnectUnary(format).content_type(),
                        false => Self::ConnectStream(format).content_type(),
                    });
                let name = method.name;
                wrong_type(&format!(
                    "the content-type for {name} must be {json}, {protobuf} or application/grpc"
                ))
            }
        }
    }

    /// For a server that speaks no other.
    pub(crate) fn grpc_only(request: &Request<Body>) -> Result<Self, NotACall> {
        match Self::of(request) {
            Ok(Self::Grpc) => Ok(Self::Grpc),
            Err(refusal @ NotACall(StatusCode::METHOD_NOT_ALLOWED, _)) => Err(refusal),
            _ => Err(NotACall(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                ONLY_GRPC.to_owned(),
            )),
        }
    }

    /// Any type may go on with a `;` and parameters, and gRPC's with a `+` and a format.
    fn named(content_type: &HeaderValue) -> Option<Self> {
        let all = [
            Self::Grpc,
            Self::ConnectUnary(Format::Json),
            Self::ConnectUnary(Format::Protobuf),
            Self::ConnectStream(Format::Json),
            Self::ConnectStream(Format::Protobuf),
        ];
        all.into_iter().find(|&protocol| {
            let known = protocol.content_type().as_bytes();
            let parts = content_type.as_bytes().split_at_checked(known.len());
            parts.is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(known)
                    && match rest.trim_ascii() {
                        [] | [b';', ..] => true,
                        [next, ..] => *next == b'+' && protocol == Self::Grpc,
                    }
            })
        })
    }

    fn content_type(self) -> &'static str {
        match self {
            Self::Grpc => "application/grpc",
            Self::ConnectUnary(Format::Json) => "application/json",
            Self::ConnectUnary(Format::Protobuf) => "application/proto",
            Self::ConnectStream(Format::Json) => "application/connect+json",
            Self::ConnectStream(Format::Protobuf) => "application/connect+proto",
        }
    }

    pub(super) fn format(self) -> Format {
        match self {
            Self::Grpc => Format::Protobuf,
            Self::ConnectUnary(format) | Self::ConnectStream(format) => format,
        }
    }

    /// The headers that name a message's compression, and those that are accepted.
    pub(super) fn encoding_headers(self) -> [HeaderName; 2] {
        match self {
            Self::Grpc => {
                const {
                    [
                        HeaderName::from_static("grpc-encoding"),
                        HeaderName::from_static("grpc-accept-encoding"),
                    ]
                }
            }
            Self::ConnectUnary(_) => [CONTENT_ENCODING, ACCEPT_ENCODING],
            Self::ConnectStream(_) => {
                const {
                    [
                        HeaderName::from_static("connect-content-encoding"),
                        HeaderName::from_static("connect-accept-encoding"),
                    ]
                }
            }
        }
    }

    pub(super) fn terms(self, request: &Request<Body>) -> Result<Terms, Error> {
        match self {
            Self::Grpc => grpc::terms(request, self.encoding_headers()),
            _ => {
                let mut terms = connect::terms(request.headers(), self.encoding_headers())?;
                // tonic acts on a `grpc-timeout` in any request, and would answer in gRPC.
                let deadlines = terms.deadline.into_iter().chain(grpc::deadline(request));
                terms.deadline = deadlines.min_by_key(|deadline| deadline.at);
                Ok(terms)
            }
        }
    }

    /// The response that carries `body`.
    pub(super) fn response(self, body: Body, encoding: Option<Encoding>) -> Response<Body> {
        let (mut response, [used, _]) = (Response::new(body), self.encoding_headers());
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type()));
        if let Some(encoding) = encoding {
            headers.insert(used, HeaderValue::from_static(encoding.name()));
        }
        self.offer_encodings(response)
    }

    pub(super) fn ending(self) -> Ending {
        match self {
            Self::Grpc => grpc::trailers,
            Self::ConnectUnary(_) => connect::end_of_message,
            Self::ConnectStream(_) => |status| Some(Frame::data(connect::end_of_stream(status))),
        }
    }

    /// The response to a call that fails before its reply. `status` is among its extensions.
    pub(crate) fn refusal(self, status: Status) -> Response<Body> {
        let mut response = match self {
            Self::Grpc => return self.offer_encodings(status.into_http()),
            Self::ConnectUnary(_) => self.offer_encodings(connect::error_response(&status)),
            Self::ConnectStream(_) => {
                self.response(Body::new(Full::new(connect::end_of_stream(&status))), None)
            }
        };
        response.extensions_mut().insert(status);
        response
    }

    fn offer_encodings(self, mut response: Response<Body>) -> Response<Body> {
        let [_, accepted] = self.encoding_headers();
        let supported = HeaderValue::from_static("gzip,zstd,identity");
        response.headers_mut().insert(accepted, supported);
        response
    }
}

impl NotACall {
    pub(crate) fn needs_http2(what: &str) -> Self {
        Self(
            StatusCode::HTTP_VERSION_NOT_SUPPORTED,
            format!("{what} needs HTTP/2"),
        )
    }

    /// One that a client sees as a failure, even if it knows only HTTP.
    pub(crate) fn into_response(self) -> Response<Body> {
        let status = Error::UnsupportedProtocol(self.1).into();
        let mut response = Protocol::ConnectUnary(Format::Json).refusal(status);
        *response.status_mut() = self.0;
        (response.headers_mut()).insert(ALLOW, HeaderValue::from_static("POST"));
        response
    }
}

pub(super) fn route(path: &str) -> Option<&'static Method> {
    let name = path
        .strip_prefix('/')?
        .strip_prefix(SERVICE_NAME)?
        .strip_prefix('/')?;
    METHODS.iter().find(|method| method.name == name)
}

/// Whether the content type starts with `prefix`, in either case.
pub(crate) fn type_starts_with(headers: &HeaderMap, prefix: &str) -> bool {
    let start = headers
        .get(CONTENT_TYPE)
        .and_then(|it| it.as_bytes().get(..prefix.len()));
    start.is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}
