//! A plain HTTP client, of either version, and Connect's envelopes.

use std::convert::Infallible;

use bytes::{Buf, Bytes};
use http::{HeaderMap, Request, Response, Version};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::{body::Incoming, client::conn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tonic::body::Body;

pub const VERSIONS: [Version; 2] = [Version::HTTP_11, Version::HTTP_2];
pub const JSON: (&str, &str) = ("content-type", "application/json");
pub const PROTO: (&str, &str) = ("content-type", "application/proto");
pub const JSON_STREAM: (&str, &str) = ("content-type", "application/connect+json");
pub const PROTO_STREAM: (&str, &str) = ("content-type", "application/connect+proto");
pub const EVENTS: (&str, &str) = ("accept", "text/event-stream");
pub const TABLE: (&str, &str) = ("accept", "application/vnd.apache.arrow.stream");
pub const LINES: (&str, &str) = ("accept", "application/x-ndjson");

/// A body that declares its length.
pub fn sized(bytes: impl Into<Bytes>) -> Body {
    Body::new(Full::new(bytes.into()))
}

/// A body that does not.
pub fn chunked(bytes: impl Into<Bytes>) -> Body {
    let frame = Ok::<_, Infallible>(Frame::data(bytes.into()));
    Body::new(StreamBody::new(tokio_stream::once(frame)))
}

/// A body that starts so, and never ends.
pub fn unfinished(bytes: impl Into<Bytes>) -> Body {
    use tokio_stream::StreamExt;
    let start = tokio_stream::once(Ok::<_, Infallible>(Frame::data(bytes.into())));
    Body::new(StreamBody::new(start.chain(tokio_stream::pending())))
}

/// One connection.
pub enum Http {
    One(conn::http1::SendRequest<Body>),
    Two(conn::http2::SendRequest<Body>),
}

impl Http {
    pub async fn connect(address: &str, version: Version) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self::over(socket, version).await
    }

    pub async fn over(
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        version: Version,
    ) -> Self {
        if version == Version::HTTP_2 {
            let handshake = conn::http2::handshake(TokioExecutor::new(), TokioIo::new(io));
            let (sender, connection) = handshake.await.unwrap();
            tokio::spawn(connection);
            return Self::Two(sender);
        }
        let (sender, connection) = conn::http1::handshake(TokioIo::new(io)).await.unwrap();
        tokio::spawn(connection);
        Self::One(sender)
    }

    /// Waits for the response's head.
    pub async fn start(
        &mut self,
        (method, path): (&str, &str),
        headers: &[(&str, &str)],
        body: Body,
    ) -> hyper::Result<Response<Incoming>> {
        let mut request = Request::builder().method(method);
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        match self {
            Self::One(sender) => {
                sender.ready().await?;
                let request = request.uri(path).header("host", "localhost");
                sender.send_request(request.body(body).unwrap()).await
            }
            Self::Two(sender) => {
                let request = request.uri(format!("http://localhost{path}"));
                sender.send_request(request.body(body).unwrap()).await
            }
        }
    }

    pub async fn send(
        &mut self,
        line: (&str, &str),
        headers: &[(&str, &str)],
        body: Body,
    ) -> Reply {
        super::soon(async { Reply::read(self.start(line, headers, body).await?).await })
            .await
            .unwrap()
    }

    pub async fn get(&mut self, path: &str) -> Reply {
        self.send(("GET", path), &[], Body::empty()).await
    }

    pub async fn call(&mut self, method: &str, headers: &[(&str, &str)], body: Body) -> Reply {
        self.send(("POST", &path_of(method)), headers, body).await
    }
}

pub fn path_of(method: &str) -> String {
    format!("/gameanalyzer.v1.GameAnalyzer/{method}")
}

/// Each one's flags and bytes.
pub fn envelopes(mut body: Bytes) -> Vec<(u8, Bytes)> {
    let mut envelopes = Vec::new();
    while !body.is_empty() {
        let (flags, len) = (body.get_u8(), body.get_u32());
        envelopes.push((flags, body.split_to(len as usize)));
    }
    envelopes
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub async fn read(response: Response<Incoming>) -> hyper::Result<Self> {
        let (head, body) = response.into_parts();
        Ok(Self {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.collect().await?.to_bytes(),
        })
    }

    /// "" if it is absent.
    pub fn header(&self, name: &str) -> &str {
        (self.headers.get(name)).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{self:?}"))
    }

    /// Those of a stream, without its end.
    pub fn messages(&self) -> Vec<Bytes> {
        let messages = envelopes(self.body.clone())
            .into_iter()
            .filter(|it| it.0 == 0);
        messages.map(|it| it.1).collect()
    }

    /// Connect's error, from a unary call's body or a stream's end. Null after a success.
    pub fn error(&self) -> Value {
        if self.status != 200 {
            assert_eq!(self.header("content-type"), "application/json");
            return self.json();
        }
        if !self
            .header("content-type")
            .starts_with("application/connect")
        {
            return Value::Null;
        }
        let (flags, end) = envelopes(self.body.clone()).pop().unwrap();
        assert_eq!(flags, 2);
        serde_json::from_slice::<Value>(&end).unwrap()["error"].take()
    }

    /// As in "400 invalid_argument INVALID_JSON", or "200 ok OK".
    pub fn outcome(&self) -> String {
        let error = self.error();
        let (code, reason) = (&error["code"], &error["details"][0]["debug"]["reason"]);
        let (code, reason) = (
            code.as_str().unwrap_or("ok"),
            reason.as_str().unwrap_or("OK"),
        );
        format!("{} {code} {reason}", self.status)
    }
}
