//! How a failure is told: its HTTP status, its code and its reason.

use http::Version;

use crate::support::certs::{Secrets, TOKENS};
use crate::support::http::*;
use crate::support::raw::{self, frame, framed};
use crate::support::{Server, random};
use crate::trace;

#[tokio::test]
async fn failures_have_their_http_status_code_and_reason_and_are_counted() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let none = ("accept", "*/*");
    let cases = [
        (none, r#"{"nums": [1"#, "400 invalid_argument INVALID_JSON"),
        (none, r#"{"num": [1]}"#, "400 invalid_argument INVALID_JSON"),
        (
            none,
            r#"{"nums": [1.5]}"#,
            "400 invalid_argument INVALID_JSON",
        ),
        (none, "", "400 invalid_argument INVALID_JSON"),
        (
            none,
            r#"{"played": [1]}"#,
            "400 invalid_argument TOO_MANY_MOVES",
        ),
        (
            none,
            r#"{"nums": [1], "played": [-7]}"#,
            "400 invalid_argument INVALID_SIDE",
        ),
        (
            none,
            r#"{"nums": [9e18, 9e18]}"#,
            "400 out_of_range SCORE_OVERFLOW",
        ),
        (
            none,
            r#"{"nums": [1, 2, 3, 4, 5]}"#,
            "429 resource_exhausted REQUEST_TOO_LARGE",
        ),
        (
            ("connect-timeout-ms", "soon"),
            "{}",
            "400 invalid_argument INVALID_HEADER",
        ),
        (
            ("connect-timeout-ms", "12345678901"),
            "{}",
            "400 invalid_argument INVALID_HEADER",
        ),
        (
            ("connect-protocol-version", "2"),
            "{}",
            "400 invalid_argument INVALID_HEADER",
        ),
    ];
    for version in VERSIONS {
        for (header, text, expected) in cases {
            let mut client = Http::connect(&server.address, version).await;
            let reply = client.call("Predict", &[JSON, header], sized(text)).await;
            assert_eq!(reply.outcome(), expected, "{text}");
            let mut client = Http::connect(&server.address, version).await;
            let body = sized(frame(false, text.as_bytes()));
            let stream = client.call("Trace", &[JSON_STREAM, header], body).await;
            assert_eq!(stream.outcome(), format!("200{}", &expected[3..]));
        }
    }
    for method in ["\"Predict\"", "\"Trace\""] {
        assert_eq!(server.metric(&["handled_total", method]).await, 22.0);
        assert_eq!(
            server
                .metric(&["handled_total", method, "InvalidArgument"])
                .await,
            18.0
        );
    }
}

#[tokio::test]
async fn what_is_no_call_is_told_what_would_be() {
    let server = Server::start(&[]).await;
    let form = ("content-type", "application/x-www-form-urlencoded");
    for (verb, method, content_type, status, cause) in [
        ("POST", "Predict", form, 415, "must be application/json, "),
        (
            "POST",
            "Predict",
            JSON_STREAM,
            415,
            "must be application/json, ",
        ),
        (
            "POST",
            "Trace",
            PROTO,
            415,
            "must be application/json, application/connect+json, ",
        ),
        ("POST", "Solve", JSON_STREAM, 505, "Solve needs HTTP/2"),
        ("POST", "predict", JSON, 404, "no such method"),
        ("POST", "Predict/", form, 404, "no such method"),
        (
            "POST",
            "Predict",
            ("content-type", "application/grpc"),
            505,
            "gRPC needs HTTP/2",
        ),
        (
            "POST",
            "Predict",
            ("content-type", "Application/GRPC"),
            505,
            "gRPC needs HTTP/2",
        ),
        (
            "POST",
            "Predict",
            ("content-type", "application/grpc-web+json"),
            415,
            "application/grpc, application/grpc-web or application/grpc-web-text",
        ),
        (
            "POST",
            "TraceVariant",
            ("content-type", "application/grpc+json"),
            415,
            "or application/grpc-web-text",
        ),
        ("POST", "Export", PROTO, 415, "needs accept: "),
        ("PUT", "Predict", JSON, 405, "must be GET or POST"),
        ("GET", "Solve", JSON, 405, "must be POST"),
        ("GET", "predict", JSON, 404, "no such method"),
    ] {
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        let reply = client
            .send((verb, &path_of(method)), &[content_type], sized(""))
            .await;
        assert_eq!(
            reply.outcome(),
            format!("{status} unimplemented UNSUPPORTED_PROTOCOL")
        );
        assert!(
            reply.error()["message"].as_str().unwrap().contains(cause),
            "{reply:?}"
        );
    }
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let bare = client
        .call("Trace", &[JSON_STREAM], sized(r#"{"nums": [1]}"#))
        .await;
    assert!(
        bare.error()["message"]
            .as_str()
            .unwrap()
            .contains("its length in 4 bytes")
    );
}

#[tokio::test]
async fn tokens_deadlines_and_stalls_apply() {
    let secrets = Secrets::new();
    let server = Server::start(&[
        &secrets.flag("token-file", "tokens"),
        "--stall-timeout=500ms",
    ])
    .await;
    let bearer = format!("Bearer {}", TOKENS[0]);
    let (token, none) = (("authorization", &*bearer), ("accept", "*/*"));
    for version in VERSIONS {
        for (headers, expected) in [
            ([none, none], "401 unauthenticated INVALID_TOKEN"),
            (
                [token, ("connect-timeout-ms", "50")],
                "504 deadline_exceeded DEADLINE_EXCEEDED",
            ),
            (
                [token, ("grpc-timeout", "50m")],
                "504 deadline_exceeded DEADLINE_EXCEEDED",
            ),
            ([token, none], "503 unavailable STALLED"),
        ] {
            let call = async |method, content_type| {
                let mut client = Http::connect(&server.address, version).await;
                let headers = [content_type, headers[0], headers[1]];
                client.call(method, &headers, unfinished("\0")).await
            };
            let (unary, stream) = tokio::join!(call("Predict", JSON), call("Trace", JSON_STREAM));
            assert_eq!(unary.outcome(), expected);
            assert_eq!((stream.status, stream.error()), (200, unary.error()));
        }
        let mut client = Http::connect(&server.address, version).await;
        assert_eq!(
            client
                .call("Predict", &[JSON, token], sized("{}"))
                .await
                .status,
            200
        );
    }
    server.idle().await;
}

#[tokio::test]
async fn a_stream_that_is_cut_ends_with_its_reason() {
    let server = Server::start(&["--stall-timeout=500ms"]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let body = sized(framed(&trace(&random(1_000_000), 1)));
    let response = client
        .start(("POST", raw::TRACE), &[PROTO_STREAM], body)
        .await
        .unwrap();
    server.logged("no progress").await;
    let reply = Reply::read(response).await.unwrap();
    assert_eq!(reply.outcome(), "200 unavailable STALLED");
    assert!(reply.messages().len() > 1_000);
}
