//! Logs and metrics.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use tonic::Code;

use crate::support::certs::Secrets;
use crate::support::raw::{PREDICT, Raw, TRACE};
use crate::support::{BINARY, Server, drain, soon};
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

#[tokio::test]
async fn a_line_names_the_peer_the_trace_and_a_tamed_request_id() {
    let secrets = Secrets::new();
    let tokens = secrets.flag("token-file", "tokens");
    let trace_id = "0af7651916cd43dd8448eb211c80319c";
    let parent = format!("00-{trace_id}-b7ad6b7169203331-01");
    let id = format!("a\t\u{9b}31m\" peer=forged{}", "x".repeat(5_000));
    for format in ["--log-format=text", "--log-format=json"] {
        let server = Server::start(&[&tokens, format]).await;
        let client = Raw::connect(&server.address).await;
        let headers = [("traceparent", &*parent), ("x-request-id", &id)];
        _ = client.call(PREDICT, &headers, framed(&predict(&[]))).await;
        let line = server.logged("Predict").await;
        assert!(
            line.len() < 600 && line.bytes().all(|byte| (32..127).contains(&byte)),
            "{line}"
        );
        if let Ok(line) = serde_json::from_str::<serde_json::Value>(&line) {
            assert!(line["peer"].as_str().unwrap().starts_with("127.0.0.1:"));
            assert_eq!(line["trace_id"], trace_id);
            let start = r#"a\t\xc2\x9b31m\" peer=forged"#;
            assert_eq!(line["request_id"], format!("{start}{}", "x".repeat(108)));
        } else {
            assert!(
                line.contains("peer=127.0.0.1:") && line.contains(trace_id),
                "{line}"
            );
        }

        let headers = [("traceparent", "00-forged-01")];
        _ = client.call(TRACE, &headers, framed(&predict(&[]))).await;
        let line = server.logged("Trace").await;
        assert!(line.contains("peer") && !line.contains("_id"), "{line}");
    }
}

#[tokio::test]
async fn a_log_that_nobody_reads_does_not_stop_the_server() {
    let mut command = Command::new(BINARY);
    command
        .args(["serve", "--listen=127.0.0.1:0"])
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let mut child = command.spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    let first = log.next_line().await.unwrap().unwrap();
    let client = Raw::connect(first.rsplit(' ').next().unwrap()).await;
    // Each failure is a line. The server buffers 4,096, and a pipe holds under 1,000.
    const CALLS: usize = 8_000;
    for _ in 0..CALLS {
        soon(client.call(PREDICT, &[], Default::default()))
            .await
            .unwrap_err();
    }

    // Only lost lines show that the buffer was full. The marker follows all that were kept.
    let marker = async {
        loop {
            _ = client.call("/marker", &[], Default::default()).await;
        }
    };
    let count = async {
        let mut kept = 0;
        while !log
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .contains("Unimplemented")
        {
            kept += 1;
        }
        kept
    };
    let kept = tokio::select! {
        kept = soon(count) => kept,
        never = marker => never,
    };
    assert!((4_096..CALLS).contains(&kept), "{kept}");
}
