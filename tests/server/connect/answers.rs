//! Calls that succeed: their replies, and their compression.

use bytes::Bytes;
use game_analyzer::proto::*;
use http::Version;
use prost::Message;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use crate::support::http::*;
use crate::support::raw::{self, Raw, frame, framed};
use crate::support::{Server, random, random_moves};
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
            first_game: 5,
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
        (Some("identity;q=0.5, GZIP"), "gzip"),
        (Some("gzip ; q=0.8,, zstd;Q=0.9"), "zstd"),
        (Some("zstd;q=0, x-gzip"), "gzip"),
        (Some("gzip;q=0.000"), ""),
        (Some(""), ""),
        (Some("*"), ""),
        (Some("identity;q=0, gzip;q=0.5, *"), "zstd"),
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
