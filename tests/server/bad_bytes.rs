//! Frames that are truncated, damaged or wrongly compressed.

use prost::Message;
use rand::RngExt;
use tonic::Code;

use crate::support::raw::{self, Raw, frame, gzip};
use crate::support::{Server, assert_error, random, reason, rng, soon};
use crate::{framed, predict};

#[tokio::test]
async fn each_kind_of_damage_is_named() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let message = predict(&[1, 5, 233, 7]).encode_to_vec();
    let (good, zipped) = (frame(false, &message), gzip(&message));
    let zstd = zstd::bulk::compress(&message, 1).unwrap();
    for (encoding, body, cause) in [
        ("identity", good.slice(..0), "prefix ends after 0 of 5"),
        ("identity", good.slice(..3), "prefix ends after 3 of 5"),
        ("identity", good.slice(..7), "message ends after 2 of 7"),
        ("identity", good.repeat(2).into(), "more bytes follow"),
        ("identity", vec![2, 0, 0, 0, 0].into(), "flag is 2"),
        ("identity", frame(false, &[10, 1, 0x80]), "varint"),
        ("identity", frame(false, &[10, 9, 1]), "overruns"),
        ("identity", frame(true, &zipped), "no grpc-encoding"),
        ("gzip", frame(true, &message), "not valid gzip"),
        (
            "gzip",
            frame(true, &zipped[..zipped.len() - 1]),
            "not valid gzip",
        ),
        (
            "gzip",
            frame(true, &[&zipped[..], b"tail"].concat()),
            "not valid gzip",
        ),
        ("zstd", frame(true, &zipped), "not valid zstd"),
        (
            "zstd",
            frame(true, &zstd[..zstd.len() - 1]),
            "not valid zstd",
        ),
    ] {
        let result = client
            .call(raw::PREDICT, &[("grpc-encoding", encoding)], body)
            .await;
        let status = assert_error(result, Code::Internal, "MALFORMED_REQUEST");
        assert!(status.message().contains(cause), "{cause}: {status:?}");
    }
    let long = "x".repeat(8_000);
    let result = client
        .call(raw::PREDICT, &[("grpc-encoding", &long)], good)
        .await;
    let status = assert_error(result, Code::Unimplemented, "UNSUPPORTED_ENCODING");
    assert_eq!(
        status.metadata().get("grpc-accept-encoding").unwrap(),
        "gzip,zstd,identity"
    );
    assert!(status.details().len() < 4 << 10);
    server.idle().await;
}

#[tokio::test]
async fn random_damage_gets_an_answer_or_a_reason_and_leaks_nothing() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let mut rng = rng(4);
    for round in 0..2_250 {
        let path = [
            raw::PREDICT,
            raw::TRACE,
            raw::REVIEW,
            raw::BATCH_PREDICT,
            raw::SOLVE,
            raw::EXPORT,
        ][round / 3 % 6];
        let mut message = predict(&random(rng.random_range(1..40))).encode_to_vec();
        if [raw::BATCH_PREDICT, raw::EXPORT].contains(&path) {
            message = raw::field(1, &message);
        }
        let (encoding, body) = match round % 3 {
            0 => ("identity", frame(false, &message)),
            1 => ("gzip", frame(true, &gzip(&message))),
            _ => (
                "zstd",
                frame(true, &zstd::bulk::compress(&message, 1).unwrap()),
            ),
        };
        let mut body = body.to_vec();
        let at = rng.random_range(0..body.len());
        match rng.random_range(0..4) {
            0 => body.truncate(at),
            _ => body[at] = rng.random(),
        }
        if let Err(status) =
            soon(client.call(path, &[("grpc-encoding", encoding)], body.into())).await
        {
            assert!(
                !["", "SERVER_FAULT"].contains(&&*reason(&status)),
                "{status:?}"
            );
        }
    }
    server.idle().await;
    client
        .call(raw::PREDICT, &[], framed(&predict(&[1])))
        .await
        .unwrap();
    assert!(!server.log().contains("panicked"));
}
