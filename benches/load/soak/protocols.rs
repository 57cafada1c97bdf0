//! Makes a case's call in any protocol, and checks its reply.

use std::io::Read;

use ::http::Version;
use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, URL_SAFE},
};
use bytes::Bytes;
use game_analyzer::proto::ExportResponse;
use http_body_util::BodyExt;
use prost::Message;
use serde_json::Value;

use super::cases::{Case, Encoded};
use crate::support::http::{self, Http, chunked, envelopes, path_of, sized};
use crate::support::raw;

const MAX_QUERY_BYTES: usize = 6_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Grpc,
    GrpcWeb,
    GrpcWebText,
    ConnectProto,
    ConnectJson,
    /// Unary JSON, or lines.
    Json,
    Get,
    Events,
    Table,
}

use Protocol::*;

impl Protocol {
    pub const ALL: [Self; 9] = [
        Grpc,
        GrpcWeb,
        GrpcWebText,
        ConnectProto,
        ConnectJson,
        Json,
        Get,
        Events,
        Table,
    ];

    pub fn carries(self, case: &Case, version: Version) -> bool {
        let (is_solve, is_http2) = (case.method == "Solve", version == Version::HTTP_2);
        match self {
            Grpc => is_http2,
            GrpcWeb | GrpcWebText | ConnectProto => is_http2 || !is_solve,
            ConnectJson => !case.is_unary() && (is_http2 || !is_solve),
            Json => case.requests.len() == 1,
            Get => !is_solve && case.requests[0].json.len() < MAX_QUERY_BYTES,
            Events => matches!(
                case.method,
                "Trace" | "TraceDecimal" | "TraceVariant" | "Review"
            ),
            Table => case.method == "Export",
        }
    }

    fn format(self, message: &Encoded) -> &Bytes {
        match self {
            ConnectJson | Json | Get | Events => &message.json,
            _ => &message.protobuf,
        }
    }
}

pub struct Exchange<'a> {
    pub case: &'a Case,
    pub protocol: Protocol,
    /// `gzip`, `zstd` or `identity`, for both ways.
    pub encoding: &'static str,
    pub is_chunked: bool,
}

impl Exchange<'_> {
    /// Tells whether the call was answered, rather than refused as UNAVAILABLE. It panics at any other reply.
    pub async fn run(&self, connection: &mut Http) -> hyper::Result<bool> {
        let (verb, path, headers, body) = self.request();
        let body = if self.is_chunked && self.protocol != Get {
            chunked(body)
        } else {
            sized(body)
        };
        let (head, body) = connection
            .start((verb, &path), &headers, body)
            .await?
            .into_parts();
        let body = body.collect().await?;
        let status = body
            .trailers()
            .unwrap_or(&head.headers)
            .get("grpc-status")
            .cloned();
        let mut body = body.to_bytes();
        if head.headers.contains_key("content-encoding") {
            body = self.inflate(&body);
        }
        let (messages, error) = match head.status.as_u16() {
            200 => self.split(body),
            _ => (Vec::new(), Some(body)),
        };
        let code = match (status, error) {
            (Some(code), _) => code.to_str().unwrap().to_owned(),
            (None, error) => error.map_or("0".to_owned(), |it| code_in(&it)),
        };
        let context = (self.case.method, self.protocol, self.encoding, &code);
        assert!(matches!(&*code, "0" | "14" | "unavailable"), "{context:?}");
        let (is_whole, expected) = (code == "0", &self.case.responses);
        if self.protocol == Table && is_whole {
            let parts = expected
                .iter()
                .map(|it| ExportResponse::decode(&*it.protobuf).unwrap());
            assert!(
                parts
                    .flat_map(|it| batches(&it.arrow_stream))
                    .eq(batches(&messages[0])),
                "{context:?}"
            );
        } else {
            let count = if is_whole {
                expected.len()
            } else {
                messages.len()
            };
            assert!(
                expected[..count]
                    .iter()
                    .map(|it| self.protocol.format(it))
                    .eq(&messages),
                "{context:?}"
            );
        }
        Ok(is_whole)
    }

    fn has_envelopes(&self) -> bool {
        match self.protocol {
            Grpc | GrpcWeb | GrpcWebText | ConnectJson => true,
            ConnectProto => !self.case.is_unary(),
            Json | Get | Events | Table => false,
        }
    }

    fn request(&self) -> (&str, String, Vec<(&str, &str)>, Vec<u8>) {
        let (path, encoding) = (path_of(self.case.method), self.encoding);
        let messages = self
            .case
            .requests
            .iter()
            .map(|it| self.compress(self.protocol.format(it)));
        let mut body = match self.has_envelopes() {
            true => messages
                .flat_map(|it| raw::frame(encoding != "identity", &it))
                .collect(),
            false => Vec::from_iter(messages).concat(),
        };
        if self.protocol == GrpcWebText {
            body = STANDARD.encode(body).into();
        }
        let grpc = |content_type| {
            vec![
                ("content-type", content_type),
                ("grpc-encoding", encoding),
                ("grpc-accept-encoding", encoding),
            ]
        };
        let (bare, stream) = (
            ("content-encoding", encoding),
            ("connect-content-encoding", encoding),
        );
        let headers = match self.protocol {
            Grpc => grpc("application/grpc"),
            GrpcWeb => grpc("application/grpc-web"),
            GrpcWebText => [
                grpc("application/grpc-web-text"),
                vec![("accept", "application/grpc-web-text")],
            ]
            .concat(),
            ConnectProto if self.case.is_unary() => vec![http::PROTO, bare],
            ConnectProto => vec![http::PROTO_STREAM, stream],
            ConnectJson => vec![http::JSON_STREAM, stream],
            Json => vec![http::JSON, bare],
            Events => vec![http::JSON, http::EVENTS, bare],
            Table => vec![http::PROTO, http::TABLE, bare],
            Get => {
                let query = format!(
                    "encoding=json&base64=1&compression={encoding}&message={}",
                    URL_SAFE.encode(body)
                );
                return ("GET", format!("{path}?{query}"), Vec::new(), Vec::new());
            }
        };
        ("POST", path, headers, body)
    }

    /// The messages of a reply's body, and what follows them to tell its status.
    fn split(&self, mut body: Bytes) -> (Vec<Bytes>, Option<Bytes>) {
        if self.protocol == GrpcWebText {
            // Each piece has its own padding, and four characters always decode alone.
            let mut decoded = Vec::new();
            body.chunks(4)
                .for_each(|it| STANDARD.decode_vec(it, &mut decoded).unwrap());
            body = decoded.into();
        }
        if self.has_envelopes() {
            let mut envelopes = envelopes(body);
            let end = envelopes.pop_if(|it| it.0 > 1).map(|it| it.1);
            let messages = envelopes
                .into_iter()
                .map(|(flags, it)| if flags == 1 { self.inflate(&it) } else { it });
            let messages = messages.map(|it| self.trim(it));
            return (messages.collect(), Some(end.unwrap_or_default()));
        }
        if self.case.is_unary() || self.protocol == Table {
            return (vec![self.trim(body)], None);
        }
        let prefix: &[u8] = if self.protocol == Events {
            b"data: "
        } else {
            b"{"
        };
        let lines = body
            .split(|&it| it == b'\n')
            .filter(|it| it.starts_with(prefix));
        let mut lines = Vec::from_iter(
            lines.map(|it| body.slice_ref(it.strip_prefix(b"data: ").unwrap_or(it))),
        );
        let error = lines.pop_if(|it| it.starts_with(b"{\"error\""));
        (lines, error)
    }

    /// The server ends each message of JSON with a line feed.
    fn trim(&self, message: Bytes) -> Bytes {
        match self.protocol {
            ConnectJson | Json | Get => message.slice_ref(message.trim_ascii_end()),
            _ => message,
        }
    }

    fn compress(&self, plain: &[u8]) -> Vec<u8> {
        match self.encoding {
            "gzip" => raw::gzip(plain),
            "zstd" => zstd::encode_all(plain, 1).unwrap(),
            _ => plain.to_vec(),
        }
    }

    fn inflate(&self, compressed: &[u8]) -> Bytes {
        let mut plain = Vec::new();
        match self.encoding {
            "gzip" => {
                _ = flate2::read::GzDecoder::new(compressed)
                    .read_to_end(&mut plain)
                    .unwrap()
            }
            _ => zstd::stream::copy_decode(compressed, &mut plain).unwrap(),
        }
        plain.into()
    }
}

/// In gRPC-Web's trailers, Connect's end of a stream, or an error. It is "0" for a success.
fn code_in(end: &[u8]) -> String {
    let text = str::from_utf8(end).unwrap();
    if let Some(code) = text.lines().find_map(|it| it.strip_prefix("grpc-status:")) {
        return code.trim().to_owned();
    }
    let json: Value =
        serde_json::from_str(text).unwrap_or_else(|_| panic!("no status in {text:?}"));
    json.get("error").unwrap_or(&json)["code"]
        .as_str()
        .unwrap_or("0")
        .to_owned()
}

fn batches(stream: &[u8]) -> Vec<RecordBatch> {
    StreamReader::try_new(stream, None)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}
