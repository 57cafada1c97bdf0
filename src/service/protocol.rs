//! Tells a call's protocol, and leaves to each what differs between them.

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, ALLOW, CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, StatusCode, Version};
use http_body::Frame;
use http_body_util::Full;
use tonic::{Code, Status, body::Body};

use super::{call::Deadline, connect, grpc};
use crate::api::{Error, proto::game_analyzer_server::SERVICE_NAME};
use crate::rpc::{METHODS, Method};
use crate::wire::{Encoding, Format};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    /// gRPC-Web too, once `tonic-web` has translated it.
    Grpc,
    /// Each body is one bare message, and a failure has an HTTP status.
    ConnectUnary(Format),
    ConnectStream(Format),
}

/// The response to a request that gets no reply. Its status is among its extensions.
pub(crate) type Refusal = Box<Response<Body>>;

#[derive(Clone, Copy)]
pub(super) struct Compression {
    pub(super) request: Option<Encoding>,
    pub(super) reply: Option<Encoding>,
}

impl Protocol {
    /// Any content type may go on with a `;` and parameters, and gRPC's with a `+` and a format.
    pub(crate) fn of(headers: &HeaderMap) -> Option<Self> {
        let content_type = headers.get(CONTENT_TYPE)?.as_bytes();
        let all = [
            Self::Grpc,
            Self::ConnectUnary(Format::Json),
            Self::ConnectUnary(Format::Protobuf),
            Self::ConnectStream(Format::Json),
            Self::ConnectStream(Format::Protobuf),
        ];
        all.into_iter().find(|&protocol| {
            let known = protocol.content_type().as_bytes();
            let parts = content_type.split_at_checked(known.len());
            parts.is_some_and(|(name, rest)| {
                name.eq_ignore_ascii_case(known)
                    && match rest.trim_ascii() {
                        [] | [b';', ..] => true,
                        [next, ..] => *next == b'+' && protocol == Self::Grpc,
                    }
            })
        })
    }

    /// Fails unless `request` is a call, and its protocol can carry `method`. gRPC can carry other services' too.
    pub(crate) fn check(
        protocol: Option<Self>,
        method: Option<&Method>,
        request: &Request<Body>,
    ) -> Result<Self, Refusal> {
        if request.method() != http::Method::POST {
            return Err(not_a_call(
                StatusCode::METHOD_NOT_ALLOWED,
                "a call's method is POST",
            ));
        }
        let is_http1 = request.version() < Version::HTTP_2;
        match (protocol, method) {
            (_, Some(it)) if is_http1 && it.plan.is_none() => Err(needs_http2(it.name)),
            (Some(Self::Grpc), _) => Ok(Self::Grpc),
            (Some(protocol @ Self::ConnectUnary(_)), Some(it)) if it.is_unary() => Ok(protocol),
            (Some(protocol @ Self::ConnectStream(_)), Some(it)) if !it.is_unary() => Ok(protocol),
            (_, None) if request.uri().path().starts_with("/grpc.") => Err(needs_grpc()),
            (_, None) => {
                let cause =
                    format!("there is no such method; paths are as in /{SERVICE_NAME}/Predict");
                Err(not_a_call(StatusCode::NOT_FOUND, &cause))
            }
            (_, Some(method)) => {
                let fitting = if method.is_unary() {
                    Self::ConnectUnary
                } else {
                    Self::ConnectStream
                };
                let [json, protobuf] =
                    [Format::Json, Format::Protobuf].map(|it| fitting(it).content_type());
                let name = method.name;
                let cause = format!(
                    "the content-type for {name} must be {json}, {protobuf} or application/grpc"
                );
                Err(not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, &cause))
            }
        }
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
            Self::Grpc => grpc::ENCODING_HEADERS,
            Self::ConnectUnary(_) => [CONTENT_ENCODING, ACCEPT_ENCODING],
            Self::ConnectStream(_) => connect::STREAM_ENCODING_HEADERS,
        }
    }

    pub(super) fn compression(self, headers: &HeaderMap) -> Result<Compression, Error> {
        let [used, accepted] = self.encoding_headers();
        let unknown = |name| Error::UnsupportedEncoding(String::from_utf8_lossy(name).into_owned());
        let request = match headers.get(used).map(HeaderValue::as_bytes) {
            None | Some(b"identity") => None,
            Some(name) => Some(Encoding::named(name).ok_or_else(|| unknown(name))?),
        };
        let lists = headers.get_all(accepted).into_iter();
        let names = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
        let accepted = names.map(<[u8]>::trim_ascii);
        let reply = match self {
            Self::Grpc => grpc::reply_encoding(request, accepted),
            _ => connect::reply_encoding(request, accepted),
        };
        Ok(Compression { request, reply })
    }

    pub(super) fn deadline(self, request: &Request<Body>) -> Result<Option<Deadline>, Error> {
        let own = match self {
            Self::Grpc => None,
            _ => connect::deadline(request.headers())?,
        };
        // A tonic server acts on a `grpc-timeout` in any request, and would answer in gRPC.
        Ok((own.into_iter().chain(grpc::deadline(request))).min_by_key(|deadline| deadline.at))
    }

    /// The response that carries `body`.
    pub(super) fn response(self, body: Body, encoding: Option<Encoding>) -> Response<Body> {
        let (mut response, [used, _]) = (Response::new(body), self.encoding_headers());
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type()));
        if let Some(encoding) = encoding {
            headers.insert(used, HeaderValue::from_static(encoding.name()));
        }
        self.list_encodings(response)
    }

    /// A reply's last frame. Where the protocol has none that can tell `status`, the stream is reset.
    pub(super) fn last_frame(self, status: &Status) -> Option<Frame<Bytes>> {
        match self {
            Self::Grpc => Some(grpc::trailers(status)),
            Self::ConnectUnary(_) => (status.code() == Code::Ok).then(|| Frame::data(Bytes::new())),
            Self::ConnectStream(_) => Some(Frame::data(connect::end_of_stream(status))),
        }
    }

    pub(crate) fn refusal(self, status: Status) -> Refusal {
        let mut response = match self {
            Self::Grpc => return Box::new(self.list_encodings(status.into_http())),
            Self::ConnectUnary(_) => self.list_encodings(connect::error_response(&status)),
            Self::ConnectStream(_) => {
                self.response(Body::new(Full::new(connect::end_of_stream(&status))), None)
            }
        };
        response.extensions_mut().insert(status);
        Box::new(response)
    }

    fn list_encodings(self, mut response: Response<Body>) -> Response<Body> {
        let [_, accepted] = self.encoding_headers();
        let supported = HeaderValue::from_static("gzip,zstd,identity");
        response.headers_mut().insert(accepted, supported);
        response
    }
}

pub(crate) fn method_at(path: &str) -> Option<&'static Method> {
    let names = path.strip_prefix('/')?.split_once('/')?;
    METHODS.iter().find(|it| names == (SERVICE_NAME, it.name))
}

pub(crate) fn no_such_method() -> Status {
    Status::unimplemented("GameAnalyzer has no such method")
}

pub(crate) fn needs_http2(what: &str) -> Refusal {
    let cause = format!("{what} needs HTTP/2");
    not_a_call(StatusCode::HTTP_VERSION_NOT_SUPPORTED, &cause)
}

pub(crate) fn needs_grpc() -> Refusal {
    let cause = "the content-type must be application/grpc";
    not_a_call(StatusCode::UNSUPPORTED_MEDIA_TYPE, cause)
}

/// A refusal that a client sees as one, even if it knows only HTTP.
fn not_a_call(http_status: StatusCode, cause: &str) -> Refusal {
    let status = Error::UnsupportedProtocol(cause.to_owned()).into();
    let mut response = Protocol::ConnectUnary(Format::Json).refusal(status);
    *response.status_mut() = http_status;
    (response.headers_mut()).insert(ALLOW, HeaderValue::from_static("POST"));
    response
}
