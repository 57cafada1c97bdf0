//! Requests that are unusual, but legal.

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use http::Version;
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::{Status, body::Body};

use crate::support::http::*;
use crate::support::raw::{self, frame, framed};
use crate::support::{Server, random, reason};
use crate::trace;

const WEB: (&str, &str) = ("content-type", "application/grpc-web");
const WEB_TEXT: (&str, &str) = ("content-type", "application/grpc-web-text");

fn in_frames(text: &str, len: usize) -> Body {
    let frames = text.as_bytes().chunks(len).map(Bytes::copy_from_slice);
    let frames = Vec::from_iter(frames.map(|it| Ok::<_, Status>(Frame::data(it))));
    Body::new(StreamBody::new(tokio_stream::iter(frames)))
}

#[tokio::test]
async fn case_spaces_and_parameters_change_nothing() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_2).await;
    let (binary, json) = (framed(&trace(&[1, 5, 2], 1)), r#"{"nums": [1, 5, 2]}"#);
    for (kind, body) in [
        ("application/grpc", binary.clone()),
        ("application/grpc+protobuf", binary.clone()),
        ("application/grpc-web+proto", binary.clone()),
        ("application/grpc-web-text", STANDARD.encode(&binary).into()),
        (
            "application/grpc-web-text+proto",
            STANDARD.encode(&binary).into(),
        ),
        ("application/connect+proto", binary.clone()),
        ("application/connect+json", frame(false, json.as_bytes())),
        ("application/json", json.into()),
    ] {
        let mut call = async |kind: &str| {
            let headers = [("content-type", kind)];
            client.call("Trace", &headers, sized(body.clone())).await
        };
        let expected = call(kind).await;
        assert!(expected.status == 200 && expected.body.len() > 50, "{kind}");
        for rest in ["; charset=utf-8", " ;Charset=\"a;b\"", ";", "; charset"] {
            let kind = kind.to_uppercase() + rest;
            assert_eq!(call(&kind).await.body, expected.body, "{kind}");
        }
    }
    for (encoding, expected) in [
        ("GZIP", "200 ok OK"),
        ("x-gzip", "200 ok OK"),
        ("Identity, gzip", "200 ok OK"),
        ("gzip, gzip", "501 unimplemented UNSUPPORTED_ENCODING"),
    ] {
        let (headers, body) = ([JSON, ("content-encoding", encoding)], raw::gzip(b"{}"));
        let reply = client.call("Predict", &headers, sized(body)).await;
        assert_eq!(reply.outcome(), expected, "{encoding}");
    }
    let headers = [
        WEB,
        ("accept", "Application/GRPC-Web-Text; charset=utf-8, */*"),
    ];
    let reply = client.call("Trace", &headers, sized(binary)).await;
    assert_eq!(
        reply.header("content-type"),
        "application/grpc-web-text+proto"
    );
}

#[tokio::test]
async fn grpc_web_text_may_come_in_padded_pieces_and_lines() {
    let server = Server::start(&[]).await;
    let request = framed(&trace(&random(30), 1));
    let pieces = |len| Vec::from_iter(request.chunks(len).map(|it| STANDARD.encode(it)));
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        let expected = client.call("Trace", &[WEB], sized(request.clone())).await;
        for text in [
            pieces(1).concat(),
            pieces(5).concat(),
            pieces(57).join("\r\n") + "\r\n",
            pieces(4).join("\n"),
            STANDARD.encode(&request).replace('=', ""),
        ] {
            for len in [1, 7, text.len()] {
                let reply = (client.call("Trace", &[WEB_TEXT], in_frames(&text, len))).await;
                assert_eq!(reply.body, expected.body, "{text}");
            }
        }
        for text in ["AAAA*AA=", "AAAAAAA=A", "====", "AAAAAA=A"] {
            let mut client = Http::connect(&server.address, version).await;
            let reply = client.call("Trace", &[WEB_TEXT], sized(text)).await;
            let status = Status::from_header_map(&reply.headers).unwrap();
            assert_eq!(reason(&status), "MALFORMED_REQUEST", "{text}");
            assert!(status.message().contains("not valid base64"), "{text}");
        }
    }
}

#[tokio::test]
async fn json_may_follow_utf_8s_byte_order_mark_and_no_other() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let text = "\u{feff}{\"nums\": [1, 5, 2]}";
    let reply = client.call("Predict", &[JSON], sized(text)).await;
    assert_eq!(reply.json()["prediction"]["margin"], "-2");
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let wide = Vec::from_iter(text.encode_utf16().flat_map(bytes));
        let reply = client.call("Predict", &[JSON], sized(wide)).await;
        assert!(
            reply.error()["message"]
                .to_string()
                .contains("byte order mark of UTF-16")
        );
    }
}
