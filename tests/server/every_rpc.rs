//! What holds for each RPC in the server's list, whichever are added to it.

use tokio::task::JoinSet;
use tonic::Code;

use crate::support::certs::{Secrets, TOKENS};
use crate::support::raw::{self, Raw, frame};
use crate::support::{Server, assert_error, soon};

const SERVICE: &str = "gameanalyzer.v1.GameAnalyzer";

/// The list, as the metrics show it before any call.
async fn methods(server: &Server) -> Vec<String> {
    let page = server.metrics().await;
    let lines = page
        .lines()
        .filter(|line| line.starts_with("grpc_server_started_total{"));
    let ours = lines.filter(|line| line.contains(SERVICE));
    let names: Vec<_> = ours
        .map(|line| line.split('"').nth(1).unwrap().to_owned())
        .collect();
    assert!(names.iter().any(|name| name == "Predict"), "{names:?}");
    names
}

async fn check(client: Raw, path: String) {
    let bearer = format!("Bearer {}", TOKENS[0]);
    let token = ("authorization", &*bearer);
    let call = async |header, body| client.call(&path, &[token, header], body).await;
    let unfinished = async |header, start: Vec<u8>| {
        let (response, mut upload) = client.open(&path, &[token, header]).await;
        upload.send_data(start.into(), false).unwrap();
        soon(raw::discard(response)).await
    };
    let (plain, gzip) = (("grpc-encoding", "identity"), ("grpc-encoding", "gzip"));

    // An RPC may refuse the empty request, but then as a wrong one.
    let reply = call(plain, frame(false, &[]))
        .await
        .map_err(|status| status.code());
    assert!(
        reply.as_ref().map_or_else(
            |&code| code == Code::InvalidArgument,
            |reply| reply.len() >= 5
        ),
        "{path}"
    );
    let zipped = call(gzip, frame(true, &raw::gzip(&[]))).await;
    assert_eq!(zipped.map_err(|status| status.code()), reply);

    let result = client.call(&path, &[], frame(false, &[])).await;
    assert_error(result, Code::Unauthenticated, "INVALID_TOKEN");
    let result = call(("grpc-encoding", "snappy"), frame(false, &[])).await;
    assert_error(result, Code::Unimplemented, "UNSUPPORTED_ENCODING");
    for body in [frame(false, &[0xff]), raw::prefix(false, 9).into()] {
        assert_error(call(plain, body).await, Code::Internal, "MALFORMED_REQUEST");
    }
    let result = unfinished(plain, raw::prefix(false, 1 << 30)).await;
    assert_error(result, Code::ResourceExhausted, "REQUEST_TOO_LARGE");
    let result = unfinished(("grpc-timeout", "100m"), raw::prefix(false, 0)).await;
    assert_error(result, Code::DeadlineExceeded, "DEADLINE_EXCEEDED");
    assert_error(
        unfinished(plain, raw::prefix(false, 0)).await,
        Code::Unavailable,
        "STALLED",
    );
}

#[tokio::test]
async fn tokens_compression_limits_deadlines_stalls_and_metrics_apply() {
    let secrets = Secrets::new();
    let server =
        Server::start(&[&secrets.flag("token-file", "tokens"), "--stall-timeout=1s"]).await;
    let (client, methods) = (Raw::connect(&server.address).await, methods(&server).await);
    let checks = methods
        .iter()
        .map(|name| check(client.clone(), format!("/{SERVICE}/{name}")));
    JoinSet::from_iter(checks).join_all().await;
    server.idle().await;
    for name in methods {
        let name = format!("\"{name}\"");
        assert_eq!(server.metric(&["started_total", &name]).await, 9.0);
        assert_eq!(server.metric(&["handled_total", &name]).await, 9.0);
        assert_eq!(
            server.metric(&["handled_total", &name, "Internal"]).await,
            2.0
        );
    }
}
