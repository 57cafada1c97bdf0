//! Connect's GET.

use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE, URL_SAFE_NO_PAD};
use http::Version;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use prost::Message;
use tonic::body::Body;

use crate::support::certs::{Secrets, TOKENS};
use crate::support::http::*;
use crate::support::{Server, random, raw};
use crate::{predict, trace};

fn escaped(bytes: impl AsRef<[u8]>) -> String {
    percent_encode(bytes.as_ref(), NON_ALPHANUMERIC).to_string()
}

async fn get(client: &mut Http, method: &str, query: &str, headers: &[(&str, &str)]) -> Reply {
    let path = format!("{}?{query}", path_of(method));
    client.send(("GET", &path), headers, Body::empty()).await
}

#[tokio::test]
async fn it_gets_what_a_post_does() {
    let server = Server::start(&[]).await;
    let (game, games) = (r#"{"nums": [1, 5, 2]}"#, r#"{"games": [{"nums": [4]}]}"#);
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        for (method, text, accept) in [
            ("Predict", game, LINES),
            ("BatchPredict", games, LINES),
            ("Explain", game, LINES),
            ("ChooseMove", game, LINES),
            ("Deal", "{}", LINES),
            ("Trace", game, LINES),
            ("TraceVariant", game, EVENTS),
            ("TraceDecimal", game, EVENTS),
            ("Review", game, EVENTS),
            ("Export", games, TABLE),
        ] {
            let posted = client.call(method, &[JSON, accept], sized(text)).await;
            let zipped = URL_SAFE.encode(raw::gzip(text.as_bytes()));
            for query in [
                format!("encoding=json&message={}", escaped(text)),
                format!(
                    "message={}&encoding=json&_=1",
                    escaped(text).replace("%20", "+")
                ),
                format!("connect=v1&base64=1&compression=gzip&encoding=json&message={zipped}"),
                format!(
                    "base64=0&compression=identity&%65ncoding=json&message={}",
                    escaped(text)
                ),
            ] {
                let reply = get(&mut client, method, &query, &[accept]).await;
                assert_eq!((reply.status, &reply.body), (200, &posted.body), "{query}");
                assert_eq!(reply.header("content-type"), posted.header("content-type"));
            }
        }
    }
}

#[tokio::test]
async fn its_message_may_be_protobuf() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let message = predict(&random(50)).encode_to_vec();
    let posted = client
        .call("Predict", &[PROTO], sized(message.clone()))
        .await;
    for query in [
        format!(
            "encoding=proto&base64=1&message={}",
            URL_SAFE_NO_PAD.encode(&message)
        ),
        format!("encoding=proto&message={}", escaped(&message)),
    ] {
        assert_eq!(
            get(&mut client, "Predict", &query, &[]).await.body,
            posted.body
        );
    }
    let query = format!(
        "encoding=proto&message={}",
        escaped(trace(&[7], 1).encode_to_vec())
    );
    let stream = get(&mut client, "Trace", &query, &[]).await;
    assert_eq!(stream.json()["moves"][0]["value"], "7");
}

#[tokio::test]
async fn a_bad_query_is_told_why() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let (invalid, no_call) = (
        "400 invalid_argument INVALID_QUERY",
        "415 unimplemented UNSUPPORTED_PROTOCOL",
    );
    let unknown = "501 unimplemented UNSUPPORTED_ENCODING";
    for (query, expected, cause) in [
        ("", no_call, "?encoding=json"),
        ("encoding=xml&message=", no_call, "json or proto"),
        ("encoding=json", invalid, "message is missing"),
        (
            "encoding=json&message=1&message=2",
            invalid,
            "message is given twice",
        ),
        (
            "encoding=json&message=e30&base64=1&connect=v2",
            invalid,
            "must be v1",
        ),
        (
            "encoding=json&message=e/0&base64=1",
            invalid,
            "URL-safe base64",
        ),
        (
            "encoding=json&message=%ff",
            "400 invalid_argument INVALID_JSON",
            "column 1",
        ),
        ("encoding=json&message=&compression=br", unknown, "br"),
        ("encoding=json&message=&compression=a%0Ab", unknown, r"a\nb"),
    ] {
        for method in ["Predict", "Trace"] {
            let reply = get(&mut client, method, query, &[]).await;
            assert_eq!(reply.outcome(), expected, "{query}");
            assert!(
                reply.error()["message"].as_str().unwrap().contains(cause),
                "{reply:?}"
            );
            assert_eq!(reply.header("cache-control"), "no-store");
        }
    }
    assert_eq!(server.metric(&["handled_total", "\"Trace\""]).await, 9.0);
}

#[tokio::test]
async fn shared_caches_may_keep_only_what_needed_no_token() {
    let (secrets, query) = (Secrets::new(), "encoding=json&message=%7B%7D");
    let bearer = format!("Bearer {}", TOKENS[0]);
    let (tokens, token) = (
        secrets.flag("token-file", "tokens"),
        ("authorization", &*bearer),
    );
    for (flags, headers, expected) in [
        (&[][..], &[][..], (200, "")),
        (&[&*tokens], &[token], (200, "private")),
        (&[&*tokens], &[], (401, "no-store")),
    ] {
        let server = Server::start(flags).await;
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        let reply = get(&mut client, "Predict", query, headers).await;
        assert_eq!((reply.status, reply.header("cache-control")), expected);
        assert_eq!(
            reply.header("vary") == "accept-encoding",
            reply.status == 200
        );
    }
}
