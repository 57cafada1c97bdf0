//! Lines of JSON and Arrow's table hold what the other protocols' messages do.

use game_analyzer::proto::{Content, ExportRequest, Game};
use http::Version;
use prost::Message;
use serde_json::json;

use super::batches;
use crate::support::certs::{Secrets, TOKENS};
use crate::support::http::*;
use crate::support::raw::{self, frame};
use crate::support::{Server, collect, random, random_moves};

#[tokio::test]
async fn each_line_is_a_response() {
    let server = Server::start(&[]).await;
    let (nums, played) = (random(6_000), random_moves(6_000));
    let mut connect = Http::connect(&server.address, Version::HTTP_2).await;
    for (method, request) in [
        ("Trace", json!({ "nums": nums, "evaluate": true })),
        ("Trace", json!({})),
        ("TraceVariant", json!({ "nums": nums, "batchSize": 7 })),
        ("TraceDecimal", json!({ "nums": [9.99, "1e30", 5] })),
        ("Review", json!({ "nums": nums, "played": played })),
        ("Export", json!({ "games": [{ "nums": nums }] })),
        ("Solve", json!({ "nums": nums })),
        ("Solve", json!({ "decimalNums": ["1.5", "1e20"] })),
        ("Solve", json!({})),
    ] {
        let text = request.to_string();
        let enveloped = sized(frame(false, text.as_bytes()));
        let expected = connect.call(method, &[JSON_STREAM], enveloped).await;
        assert_eq!(expected.outcome(), "200 ok OK");
        for version in VERSIONS {
            let mut client = Http::connect(&server.address, version).await;
            for (header, body) in [
                (("accept-encoding", "gzip"), sized(text.clone())),
                (("accept", "application/json"), chunked(text.clone())),
                (
                    ("content-encoding", "gzip"),
                    sized(raw::gzip(text.as_bytes())),
                ),
            ] {
                let reply = client.call(method, &[JSON, header], body).await;
                assert_eq!(reply.header("content-type"), LINES.1);
                assert_eq!(reply.header("cache-control"), "no-store");
                assert_eq!(reply.header("x-accel-buffering"), "no");
                assert!(reply.body == expected.messages().concat(), "{method}");
            }
        }
    }
    server.idle().await;
    let solves = server.metric(&["handled_total", "Solve", "OK"]).await;
    assert_eq!(solves, 21.0);
}

#[tokio::test]
async fn the_table_is_one_stream_of_all_batches() {
    let server = Server::start(&[]).await;
    let game = |len| Game {
        nums: random(len),
        played: random_moves(len / 2),
    };
    let many = Vec::from_iter((0..10_000).map(|index| game(index % 5)));
    for (games, content, least_batches) in [
        (vec![game(40_000)], Content::Line, 5),
        (many.clone(), Content::Review, 3),
        (many, Content::Result, 2),
        (vec![], Content::EvaluatedLine, 1),
    ] {
        let request = ExportRequest {
            games,
            content: content.into(),
            skip_rows: 0,
            first_game: 5,
        };
        let responses = collect(server.client().await.export(request.clone()).await).await;
        let parts = responses
            .iter()
            .map(|it| batches(&it.arrow_stream).unwrap());
        let expected = Vec::from_iter(parts.flatten());
        assert!(expected.len() >= least_batches);
        for (version, (kind, body)) in VERSIONS.into_iter().zip([
            (JSON, serde_json::to_vec(&request).unwrap()),
            (PROTO, request.encode_to_vec()),
        ]) {
            let mut client = Http::connect(&server.address, version).await;
            let reply = client.call("Export", &[kind, TABLE], sized(body)).await;
            assert_eq!(reply.header("content-type"), TABLE.1);
            assert_eq!(batches(&reply.body).unwrap(), expected);
            assert!(reply.body.ends_with(b"\xff\xff\xff\xff\0\0\0\0"));
        }
    }
}

#[tokio::test]
async fn accept_chooses_the_form() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    for (method, accept, expected) in [
        ("Trace", "*/*", LINES.1),
        ("Trace", "", LINES.1),
        ("Trace", "text/html, image/gif, *; q=.2, */*; q=.2", LINES.1),
        ("Trace", "application/json, text/plain, */*", LINES.1),
        ("Trace", "Text/Event-Stream; charset=utf-8", EVENTS.1),
        ("Trace", "*/*, text/event-stream", EVENTS.1),
        ("Trace", "text/*", EVENTS.1),
        ("Trace", "text/event-stream;q=0, */*", LINES.1),
        (
            "Trace",
            "application/json;Q=0.5, text/event-stream",
            EVENTS.1,
        ),
        ("Trace", r#"a/b;c=",text/event-stream,", */*"#, LINES.1),
        ("Export", "application/*", LINES.1),
        ("Export", &format!("{}, */*;q=0.1", TABLE.1), TABLE.1),
    ] {
        let headers = [JSON, ("accept", accept)];
        let reply = client.call(method, &headers, sized("{}")).await;
        assert_eq!(reply.header("content-type"), expected, "{accept}");
    }
    for (method, accept) in [("Trace", TABLE), ("Export", EVENTS), ("Solve", EVENTS)] {
        let reply = client.call(method, &[JSON, accept], sized("{}")).await;
        assert_eq!(reply.outcome(), "406 unimplemented UNSUPPORTED_PROTOCOL");
        assert!(reply.error()["message"].to_string().contains(LINES.1));
    }
}

#[tokio::test]
async fn a_failure_before_the_first_response_has_its_http_status() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens"), "--max-numbers=4"]).await;
    let bearer = format!("Bearer {}", TOKENS[0]);
    let (token, hurry) = (("authorization", &*bearer), ("connect-timeout-ms", "50"));
    for (method, form, request) in [
        ("Trace", LINES, r#"{"nums": [1, 2, 3, 4, 5]}"#),
        ("Review", EVENTS, r#"{"nums": [1, 2, 3, 4, 5]}"#),
        ("Solve", LINES, r#"{"nums": [1, 2, 3, 4, 5]}"#),
        ("Export", TABLE, r#"{"games": [{"nums": [1, 2, 3, 4, 5]}]}"#),
    ] {
        for (headers, body, expected) in [
            (
                &[token][..],
                sized(request),
                "429 resource_exhausted REQUEST_TOO_LARGE",
            ),
            (&[token], sized(""), "400 invalid_argument INVALID_JSON"),
            (
                &[token],
                chunked("{}{}"),
                "400 invalid_argument INVALID_JSON",
            ),
            (
                &[token, hurry],
                unfinished("{"),
                "504 deadline_exceeded DEADLINE_EXCEEDED",
            ),
            (&[], sized("{}"), "401 unauthenticated INVALID_TOKEN"),
        ] {
            let mut client = Http::connect(&server.address, Version::HTTP_11).await;
            let headers = [&[JSON, form], headers].concat();
            let reply = client.call(method, &headers, body).await;
            assert_eq!(reply.outcome(), expected, "{method}");
            assert_eq!(reply.header("cache-control"), "no-store");
            let challenge = if reply.status == 401 { "Bearer" } else { "" };
            assert_eq!(reply.header("www-authenticate"), challenge);
        }
    }
}
