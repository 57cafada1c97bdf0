//! Logs and metrics.

use tonic::Code;

use crate::support::raw::Raw;
use crate::support::{Server, drain};
use crate::{framed, long_trace, predict};

#[tokio::test]
async fn calls_are_counted_when_they_end() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    client
        .predict(game_analyzer::proto::PredictRequest {
            algorithm: 9,
            ..predict(&[])
        })
        .await
        .unwrap_err();
    let line = r#"grpc_server_handled_total{grpc_code="InvalidArgument",grpc_method="Predict",grpc_service="gameanalyzer.v1.GameAnalyzer",grpc_type="unary"}"#;
    assert_eq!(server.metric(&[line]).await, 1.0);

    let stream = client.trace(long_trace(1_000)).await.unwrap();
    let handled = [
        "grpc_server_handled_total",
        "Trace",
        "\"OK\"",
        "server_stream",
    ];
    assert_eq!(
        server.metric(&["grpc_server_started_total", "Trace"]).await,
        1.0
    );
    assert_eq!(server.metric(&handled).await, 0.0);
    drain(stream.into_inner()).await.1.unwrap();
    assert_eq!(server.metric(&handled).await, 1.0);
    assert_eq!(
        server
            .metric(&["grpc_server_handling_seconds_count", "Trace"])
            .await,
        1.0
    );
    assert_eq!(
        server.metric(&["game_analyzer_moves_streamed_total"]).await,
        200_000.0
    );
}

#[tokio::test]
async fn unknown_methods_add_no_label_values() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    for path in [
        "/gameanalyzer.v1.GameAnalyzer/Invented",
        "/Invented/Predict",
        "/Invented",
    ] {
        let status = client
            .call(path, &[], framed(&predict(&[])))
            .await
            .unwrap_err();
        assert_eq!(status.code(), Code::Unimplemented);
    }
    assert!(!server.metrics().await.contains("Invented"));
    assert_eq!(
        server
            .metric(&["handled_total", "unknown", "Unimplemented"])
            .await,
        3.0
    );
}

#[tokio::test]
async fn json_logs_name_the_cause_but_not_the_array() {
    let server = Server::start(&["--log-format=json", "--log-level=debug"]).await;
    let mut client = server.client().await;
    client.predict(predict(&[424_242_424])).await.unwrap();
    client
        .predict(predict(&[424_242_424, i64::MAX]))
        .await
        .unwrap_err();
    server.logged("OutOfRange").await;
    let log = server.log();
    let lines: Vec<serde_json::Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .any(|line| line["method"] == "Predict" && line["code"] == "OK")
    );
    assert!(
        lines.last().unwrap()["cause"]
            .as_str()
            .unwrap()
            .contains("absolute values")
    );
    assert!(!log.contains("424242424"));
}
