//! The Connect protocol, in both formats and over both versions of HTTP.

use bytes::Bytes;
use game_analyzer::proto::*;
use http::Version;
use prost::Message;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::support::certs::{Secrets, TOKENS};
use crate::support::http::*;
use crate::support::raw::{self, Raw, frame, framed};
use crate::support::{BUDGET_USED, Server, random, random_moves};
use crate::{predict, trace};

/// Holds the replies in each form to that of gRPC.
async fn assert_as_grpc<R>(server: &Server, method: &str, request: impl Message + Serialize)
where
    R: Message + Default + DeserializeOwned + PartialEq + std::fmt::Debug,
{
    let grpc = Raw::connect(&server.address).await;
    let expected = grpc
        .call(&path_of(method), &[], framed(&request))
        .await
        .unwrap();
    let decode = |bytes: &Bytes| R::decode(&**bytes).unwrap();
    let parse = |bytes: &Bytes| serde_json::from_slice::<R>(bytes).unwrap();
    let expected = Vec::from_iter(envelopes(expected.into()).iter().map(|(_, it)| decode(it)));
    let (text, bytes) = (
        serde_json::to_vec(&request).unwrap(),
        request.encode_to_vec(),
    );
    let is_stream = ["Trace", "Review", "Export", "Solve"].contains(&method);
    let forms = match is_stream {
        true => [
            (JSON_STREAM, frame(false, &text)),
            (PROTO_STREAM, frame(false, &bytes)),
        ],
        false => [(JSON, text.into()), (PROTO, bytes.into())],
    };
    for version in VERSIONS.into_iter().skip(usize::from(method == "Solve")) {
        let mut client = Http::connect(&server.address, version).await;
        for (content_type, body) in &forms {
            let read = |it: &Bytes| {
                if content_type.1.ends_with("json") {
                    parse(it)
                } else {
                    decode(it)
                }
            };
            for body in [sized(body.clone()), chunked(body.clone())] {
                let reply = client.call(method, &[*content_type], body).await;
                assert_eq!(reply.outcome(), "200 ok OK", "{method} {reply:?}");
                assert_eq!(reply.header("content-type"), content_type.1);
                let messages = if is_stream {
                    reply.messages()
                } else {
                    vec![reply.body]
                };
                assert_eq!(Vec::from_iter(messages.iter().map(read)), expected);
            }
        }
    }
}

#[tokio::test]
async fn every_rpc_answers_as_it_does_over_grpc() {
    let server = Server::start(&[]).await;
    let (nums, played) = (random(300), random_moves(200));
    let game = Game {
        nums: nums.clone(),
        played: played.clone(),
    };
    let games = vec![game, Game::default()];
    assert_as_grpc::<PredictResponse>(&server, "Predict", predict(&random(100_000))).await;
    assert_as_grpc::<PredictResponse>(&server, "Predict", predict(&[])).await;
    assert_as_grpc::<PredictResponse>(&server, "Predict", predict(&[i64::MAX])).await;
    assert_as_grpc::<TraceResponse>(&server, "Trace", trace(&nums, 7)).await;
    assert_as_grpc::<ExplainResponse>(&server, "Explain", ExplainRequest { nums: nums.clone() })
        .await;
    assert_as_grpc::<DealResponse>(
        &server,
        "Deal",
        DealRequest {
            seed: u64::MAX,
            ..Default::default()
        },
    )
    .await;
    let batch = BatchPredictRequest {
        games: games.clone(),
    };
    assert_as_grpc::<BatchPredictResponse>(&server, "BatchPredict", batch).await;
    assert_as_grpc::<BatchPredictResponse>(&server, "BatchPredict", BatchPredictRequest::default())
        .await;
    assert_as_grpc::<ExportResponse>(
        &server,
        "Export",
        ExportRequest {
            games,
            content: 3,
            skip_rows: 2,
        },
    )
    .await;
    assert_as_grpc::<SolveResponse>(&server, "Solve", crate::support::raw_part(&nums)).await;
    let review = ReviewRequest {
        nums: nums.clone(),
        played: played.clone(),
        ..Default::default()
    };
    assert_as_grpc::<ReviewResponse>(&server, "Review", review).await;
    assert_as_grpc::<ChooseMoveResponse>(
        &server,
        "ChooseMove",
        ChooseMoveRequest {
            nums,
            played,
            level: 1,
            seed: 9,
        },
    )
    .await;
    server.idle().await;
}

#[tokio::test]
async fn json_shows_zeros_and_its_largest_batch_fits_a_mebibyte() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let charset = ("content-type", "Application/JSON; charset=utf-8");
    let reply = client
        .call("Predict", &[charset], sized(r#"{"nums": [1, 1]}"#))
        .await;
    assert_eq!(reply.json()["prediction"]["margin"], "0");

    let mut nums = vec![-i64::MAX / 10_000; 6_000];
    nums[0] = -i64::MAX / 3;
    let request = json!({ "nums": nums, "played": random_moves(6_000), "batchSize": 6_000 });
    let body = sized(frame(false, request.to_string().as_bytes()));
    let messages = client.call("Review", &[JSON_STREAM], body).await.messages();
    assert!(messages.len() > 1 && messages.iter().all(|it| it.len() <= 1 << 20));
    let parse = |text| {
        serde_json::from_slice::<ReviewResponse>(text)
            .unwrap()
            .moves
    };
    let moves = messages.iter().flat_map(|text| parse(text));
    assert!(moves.map(|it| it.played_move.unwrap().ply).eq(1..=6_000));
    assert_eq!(server.metric(&["moves_streamed_total"]).await, 6_000.0);
}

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
            JSON,
            415,
            "must be application/connect+json, ",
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
            ("content-type", "application/grpc-web+json"),
            415,
            "must be",
        ),
        ("GET", "Predict", JSON, 405, "POST"),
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
async fn uploads_of_unknown_length_queue_as_others_do() {
    let server = Server::start(&["--memory-budget=32MiB"]).await;
    let body = Bytes::from(raw::field(9, &vec![0; 9 << 20]));
    let calls = (0..10).map(async |_| {
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        client
            .call("Predict", &[PROTO], chunked(body.clone()))
            .await
            .status
    });
    assert_eq!(futures_util::future::join_all(calls).await, [200; 10]);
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

#[tokio::test]
async fn json_is_limited_and_charged_before_it_is_parsed() {
    let server = Server::start(&["--memory-budget=8MiB", "--max-wait=0s"]).await;
    let connect = async || Http::connect(&server.address, Version::HTTP_2).await;
    let too_large = "429 resource_exhausted REQUEST_TOO_LARGE";
    // Were these parsed, they would be refused for their syntax.
    for len in [3 << 20, 9 << 20] {
        for body in [sized(vec![b'?'; len]), chunked(vec![b'?'; len])] {
            assert_eq!(
                connect()
                    .await
                    .call("Predict", &[JSON], body)
                    .await
                    .outcome(),
                too_large
            );
        }
    }
    let declared = ("content-length", "67108865");
    let reply = connect()
        .await
        .call("Predict", &[JSON, declared], unfinished("{"))
        .await;
    assert_eq!(
        reply.error()["message"],
        "the request takes 67108865 bytes, but the limit is 67108864"
    );

    server.idle().await;
    let (mut holder, headers) = (connect().await, [JSON, ("content-length", "7000000")]);
    let hold = holder.call("Predict", &headers, unfinished("{"));
    let crowded_out = async {
        server.until(&[BUDGET_USED], |used| used >= 7e6).await;
        connect()
            .await
            .call("Predict", &[JSON], sized(vec![b' '; 2 << 20]))
            .await
    };
    let reply = tokio::select! {
        reply = hold => panic!("{reply:?}"),
        reply = crowded_out => reply,
    };
    assert_eq!(reply.outcome(), "503 unavailable OVERLOADED");
    assert_eq!(reply.header("retry-after"), "1");
}

#[tokio::test]
async fn json_may_be_as_long_as_its_limit_however_it_comes() {
    let server = Server::start(&["--max-numbers=4"]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let mut text = vec![b' '; 17 << 20];
    text.extend(b"{}");
    assert_eq!(
        client
            .call("Predict", &[JSON], sized(text.clone()))
            .await
            .status,
        200
    );
    text.resize((64 << 20) + 1, b' ');
    let zipped = sized(zstd::encode_all(&*text, 1).unwrap());
    for (encoding, body) in [("zstd", zipped), ("identity", chunked(text))] {
        let reply = client
            .call("Predict", &[JSON, ("content-encoding", encoding)], body)
            .await;
        assert_eq!(reply.outcome(), "429 resource_exhausted REQUEST_TOO_LARGE");
    }
}

#[tokio::test]
async fn compression_follows_the_headers_of_each_shape() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_2).await;
    let text = json!({ "nums": random(30), "batchSize": 30 }).to_string();
    let table = json!({ "nums": random(30) }).to_string();
    let plain = client.call("Explain", &[JSON], sized(table.clone())).await;
    let lines = client
        .call(
            "Trace",
            &[JSON_STREAM],
            sized(frame(false, text.as_bytes())),
        )
        .await;
    let inflate = |encoding, bytes: &[u8]| match encoding {
        "gzip" => std::io::read_to_string(flate2::read::GzDecoder::new(bytes))
            .unwrap()
            .into(),
        "zstd" => zstd::decode_all(bytes).unwrap(),
        _ => bytes.to_vec(),
    };
    for (accepted, expected) in [
        (None, "gzip"),
        (Some("br, zstd, gzip"), "zstd"),
        (Some("identity, gzip"), ""),
    ] {
        let mut headers = vec![JSON, ("content-encoding", "gzip")];
        headers.extend(accepted.map(|list| ("accept-encoding", list)));
        let reply = client
            .call("Explain", &headers, sized(raw::gzip(table.as_bytes())))
            .await;
        assert_eq!(reply.header("content-encoding"), expected);
        assert_eq!(inflate(expected, &reply.body), plain.body);

        let mut headers = vec![JSON_STREAM, ("connect-content-encoding", "gzip")];
        headers.extend(accepted.map(|list| ("connect-accept-encoding", list)));
        let body = sized(frame(true, &raw::gzip(text.as_bytes())));
        let reply = client.call("Trace", &headers, body).await;
        assert_eq!(reply.header("connect-content-encoding"), expected);
        let (flags, message) = &envelopes(reply.body)[0];
        assert_eq!(*flags, u8::from(!expected.is_empty()));
        assert_eq!(inflate(expected, message), lines.messages()[0]);
    }
    for empty in [sized(""), chunked("")] {
        let small = client
            .call("Predict", &[PROTO, ("content-encoding", "gzip")], empty)
            .await;
        assert_eq!((small.status, small.header("content-encoding")), (200, ""));
    }
    let reply = client
        .call("Predict", &[JSON, ("content-encoding", "br")], sized("{}"))
        .await;
    assert_eq!(reply.outcome(), "501 unimplemented UNSUPPORTED_ENCODING");
    assert!(reply.header("accept-encoding").contains("zstd"));
}
