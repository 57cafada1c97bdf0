//! gzip and zstd, both ways.

use tonic::Code;
use tonic::codec::CompressionEncoding::{Gzip, Zstd};

use crate::support::raw::{self, Raw, frame, gzip};
use crate::support::{Server, assert_error, collect, random};
use crate::{framed, trace};
use prost::Message;

#[tokio::test]
async fn compressed_calls_get_the_same_answers() {
    let server = Server::start(&[]).await;
    // The zeros outgrow the two smaller lanes while they inflate.
    let mut zeros = trace(&vec![0; 2_200_000], 1_000);
    zeros.resume_after_ply = 2_199_000;
    for request in [trace(&[1, 5, 2], 1), trace(&random(10_000), 1_000), zeros] {
        let plain = collect(server.client().await.trace(request.clone()).await).await;
        for (encoding, name) in [(Gzip, "gzip"), (Zstd, "zstd")] {
            let client = server
                .client()
                .await
                .accept_compressed(Gzip)
                .accept_compressed(Zstd);
            let response = client
                .send_compressed(encoding)
                .trace(request.clone())
                .await;
            assert_eq!(
                response
                    .as_ref()
                    .unwrap()
                    .metadata()
                    .get("grpc-encoding")
                    .unwrap(),
                name
            );
            assert_eq!(collect(response).await, plain);
        }
    }
    server.idle().await;
}

#[tokio::test]
async fn only_a_compressed_request_gets_a_compressed_reply() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let request = trace(&[1; 1_000], 1_000);
    let zipped = frame(true, &gzip(&request.encode_to_vec()));
    let (sends, accepts) = (
        ("grpc-encoding", "gzip"),
        ("grpc-accept-encoding", "identity, gzip"),
    );
    let plain = client
        .call(raw::TRACE, &[accepts], framed(&request))
        .await
        .unwrap();
    let unaccepted = client
        .call(raw::TRACE, &[sends], zipped.clone())
        .await
        .unwrap();
    let compressed = client
        .call(raw::TRACE, &[sends, accepts], zipped)
        .await
        .unwrap();
    assert_eq!([plain[0], unaccepted[0], compressed[0]], [0, 0, 1]);
    assert!(compressed.len() < plain.len());
}

#[tokio::test]
async fn a_request_counts_at_its_inflated_size() {
    // An unknown field, so that only its bytes can be the cause.
    let bomb = frame(true, &gzip(&raw::field(9, &vec![0; 8 << 20])));
    for (flag, cause) in [
        ("--max-numbers=1000", "inflates"),
        ("--memory-budget=4MiB", "budget"),
    ] {
        let server = Server::start(&[flag]).await;
        let client = Raw::connect(&server.address).await;
        let result = client
            .call(raw::PREDICT, &[("grpc-encoding", "gzip")], bomb.clone())
            .await;
        let status = assert_error(result, Code::ResourceExhausted, "REQUEST_TOO_LARGE");
        assert!(status.message().contains(cause), "{status:?}");
        server.idle().await;
    }
}
