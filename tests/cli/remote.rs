//! The commands with `--server`.

use crate::support::certs::Secrets;
use crate::support::{Server, random};
use crate::{as_json, finish, run, spawn};

#[tokio::test]
async fn a_server_gives_the_same_output_and_the_same_errors() {
    let server = Server::start(&[]).await;
    for line in [
        "predict 1 -5 2 --algorithm table",
        "predict 1 --played LL",
        "trace 6 2 8 11 --played L --evaluate",
        "trace []",
        "review 1 5 233 7 --played RRL",
        "review 1 5 233 7 --played RRL --summary-only",
        "explain 1 5 2",
    ] {
        for line in [line.to_owned(), format!("{line} --json")] {
            let remote = run(&format!("{line} --server http://{}", server.address), "").await;
            assert_eq!(remote, run(&line, "").await);
        }
    }
}

#[tokio::test]
async fn a_broken_stream_resumes_by_itself() {
    let (nums, played) = (random(150_000), crate::support::random_moves(100_000));
    let request = serde_json::json!({ "nums": nums, "played": played }).to_string();
    for (command, input) in [("trace", as_json(&nums)), ("review", request.into_bytes())] {
        let mut server = Server::start(&[]).await;
        // Its output is not read yet, so it stops early in the stream.
        let child = spawn(&format!("{command} --server {}", server.address), &input).await;
        server
            .until(&["moves_streamed_total"], |moves| moves > 20_000.0)
            .await;
        server.signal("KILL").await;
        server.exit().await;
        let _successor = Server::start(&["--listen", &server.address]).await;
        let (resumed, local) = tokio::join!(finish(child), run(command, &input));
        assert!(resumed.err.contains("trying again"), "{}", resumed.err);
        assert!(resumed.code == 0 && resumed.out == local.out);
    }
}

#[tokio::test]
async fn tls_and_token_options() {
    let secrets = Secrets::new();
    let [cert, key, token, client_ca, ca] = [
        ("tls-cert", "cert.pem"),
        ("tls-key", "key.pem"),
        ("token-file", "tokens"),
        ("tls-client-ca", "ca.pem"),
        ("tls-ca", "ca.pem"),
    ]
    .map(|(flag, name)| secrets.flag(flag, name));
    let server = Server::start(&[&cert, &key, &token, &client_ca]).await;
    for (line, code, text) in [
        (format!("predict 1 {ca} {cert} {key} {token}"), 0, "wins"),
        (format!("health {ca} {cert} {key}"), 0, "SERVING"),
        (format!("predict 1 {ca} {cert} {key}"), 1, "INVALID_TOKEN"),
        (format!("predict 1 {ca} {token}"), 1, "error: "),
        (format!("predict 1 {cert} {key} {token}"), 1, "error: "),
    ] {
        let outcome = run(&format!("{line} --server https://{}", server.address), "").await;
        assert!(
            outcome.code == code && (outcome.out.contains(text) || outcome.err.contains(text)),
            "{outcome:?}"
        );
    }
}

#[tokio::test]
async fn health_fails_unless_the_server_is_serving() {
    let mut server = Server::start(&["--shutdown-grace=10m"]).await;
    let line = format!("health --json --server {}", server.address);
    assert_eq!(run(&line, "").await.out, "{\"status\":\"SERVING\"}\n");

    let client = crate::support::raw::Raw::connect(&server.address).await;
    let _running = client.open(crate::support::raw::PREDICT, &[]).await;
    server
        .until(&["started_total", "Predict"], |calls| calls == 1.0)
        .await;
    server.signal("TERM").await;
    server.logged("draining").await;
    let draining = run(&line, "").await;
    assert_eq!(
        (draining.code, &*draining.out),
        (1, "{\"status\":\"NOT_SERVING\"}\n")
    );

    server.signal("KILL").await;
    server.exit().await;
    assert!(run(&line, "").await.err.contains("cannot connect"));
}
