//! A call's protocol, which decides all that differs between them.

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response};
use http_body_util::Full;
use tonic::{Code, Status, body::Body};

use super::headers::{self, Deadline};
use super::{PlainStream, connect, ending::End, grpc, plain};
use crate::api::Error;
use crate::wire::{Encoding, Format};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protocol {
    /// gRPC-Web too, once `tonic-web` has translated it.
    Grpc,
    /// Each body is one bare message, and a failure has an HTTP status.
    ConnectUnary(Format),
    ConnectStream(Format),
    /// The request of a unary call, in this format, and a stream for its reply.
    Plain(Format, PlainStream),
}

/// The response to a request that gets no reply. Its status is among its extensions.
pub(crate) type Refusal = Box<Response<Body>>;

#[derive(Clone, Copy)]
pub(super) struct Compression {
    pub(super) request: Option<Encoding>,
    pub(super) reply: Option<Encoding>,
}

impl Protocol {
    /// That in which a request is refused that has none of its own.
    pub(crate) const JSON: Self = Self::ConnectUnary(Format::Json);

    fn content_type(self) -> &'static str {
        match self {
            Self::Grpc => "application/grpc",
            Self::ConnectUnary(Format::Json) => "application/json",
            Self::ConnectUnary(Format::Protobuf) => "application/proto",
            Self::ConnectStream(Format::Json) => "application/connect+json",
            Self::ConnectStream(Format::Protobuf) => "application/connect+proto",
            Self::Plain(_, stream) => stream.content_type(),
        }
    }

    pub(super) fn request_format(self) -> Format {
        match self {
            Self::Grpc => Format::Protobuf,
            Self::ConnectUnary(format) | Self::ConnectStream(format) | Self::Plain(format, _) => {
                format
            }
        }
    }

    /// Whether the request's body is one message with no envelope.
    pub(super) fn has_bare_request(self) -> bool {
        matches!(self, Self::ConnectUnary(_) | Self::Plain(..))
    }

    /// The headers that name a message's compression, and those that are accepted.
    pub(super) fn encoding_headers(self) -> [HeaderName; 2] {
        match self {
            Self::Grpc => grpc::ENCODING_HEADERS,
            Self::ConnectUnary(_) | Self::Plain(..) => [CONTENT_ENCODING, ACCEPT_ENCODING],
            Self::ConnectStream(_) => connect::STREAM_ENCODING_HEADERS,
        }
    }

    pub(super) fn compression(self, headers: &HeaderMap) -> Result<Compression, Error> {
        let [used, accepted] = self.encoding_headers();
        let request = headers::encoding(headers, &used)?;
        let listed = || headers::accepted_encodings(headers, &accepted);
        let reply = match self {
            Self::Grpc => request.and_then(|request| grpc::reply_encoding(request, listed())),
            // A compressor would have to last as long as the stream, outside the budget.
            Self::Plain(..) => None,
            _ if headers.contains_key(&accepted) => listed().first().copied().flatten(),
            _ => request,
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
        if let Self::Plain(..) = self {
            plain::add_headers(headers);
        }
        self.list_encodings(response)
    }

    /// What tells `status` after a reply's last whole message.
    pub(super) fn end(self, status: &Status) -> End {
        match self {
            Self::Grpc => End::Trailers(grpc::trailers(status)),
            Self::ConnectUnary(_) if status.code() == Code::Ok => End::Data(Bytes::new()),
            Self::ConnectUnary(_) => End::Break,
            Self::ConnectStream(_) => End::Data(connect::end_of_stream(status)),
            Self::Plain(_, stream) => stream.end(status),
        }
    }

    pub(crate) fn refusal(self, status: Status) -> Refusal {
        let in_body = |end| self.response(Body::new(Full::new(end)), None);
        let mut response = match self {
            Self::Grpc => return Box::new(self.list_encodings(status.into_http())),
            Self::ConnectStream(_) => in_body(connect::end_of_stream(&status)),
            // An `EventSource` tries again after a 200, and after no other status.
            Self::Plain(_, PlainStream::Events) if status.code() == Code::Unavailable => {
                in_body(plain::error_event(&status))
            }
            _ => self.list_encodings(connect::error_response(&status)),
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
