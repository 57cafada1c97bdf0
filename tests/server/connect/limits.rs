//! The size of a body, and its share of the memory budget.

use bytes::Bytes;
use http::Version;

use crate::support::http::*;
use crate::support::{BUDGET_USED, Server, raw};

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
