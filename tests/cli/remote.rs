//! The commands with `--server`.

use crate::support::certs::Secrets;
use crate::support::{Server, price, random};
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
        "why 6 4 9.5 -7 1 5",
        "why []",
        "predict 2 8 1 10 9 --circle --greedy two",
        "trace 2 8 1.5 10 9 --circle",
        "trace 4 1 2 10 --greedy both",
        "trace 9223372036854775807 1 --greedy one",
        "deal --seed 3 --length 9 --max-value 20 --difficulty hard",
        "deal --seed 3 --length 7",
        "trace 1.50 2.25 9.99 0.10 --evaluate",
        "review [1,5,2] [3] [0.5,1] --played LL",
        "trace [1e20,0.5,3] [] [1e37,0.1] [6,-4e30,9,7,1,5]",
        "trace 1e20 2.25 9.99 --played R",
        "trace 1e20 2.25 --played RL",
        "trace 1e20 2.25 --evaluate",
        "solve [1e20,0.5,3] [] [1e37,0.1] [6,4,9,7,1,5]",
    ] {
        for line in [line.to_owned(), format!("{line} --json")] {
            let remote = run(&format!("{line} --server http://{}", server.address), "").await;
            assert_eq!(remote, run(&line, "").await);
            assert_ne!(remote.code, 2, "{remote:?}");
        }
    }
}

#[tokio::test]
async fn trace_takes_a_game_that_is_longer_than_a_request() {
    let server = Server::start(&["--max-numbers=10000"]).await;
    let prices = Vec::from_iter(random(12_000).into_iter().map(price)).join("\n");
    for line in ["trace --played RRL", "trace --json"] {
        let remote = run(&format!("{line} --server {}", server.address), &prices).await;
        assert!(
            remote.code == 0 && remote == run(line, &prices).await,
            "{}",
            remote.err
        );
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_broken_stream_resumes_by_itself() {
    let (nums, played) = (random(150_000), crate::support::random_moves(100_000));
    let request = serde_json::json!({ "nums": nums, "played": played }).to_string();
    for (command, input) in [
        ("trace", as_json(&nums)),
        ("trace --circle", as_json(&nums)),
        ("export", as_json(&nums)),
        ("review", request.into_bytes()),
    ] {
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

#[cfg(unix)]
#[tokio::test]
async fn a_unix_socket_serves_with_and_without_tls() {
    let secrets = Secrets::new();
    let [cert, key, ca] = [
        ("tls-cert", "cert.pem"),
        ("tls-key", "key.pem"),
        ("tls-ca", "ca.pem"),
    ]
    .map(|(flag, name)| secrets.flag(flag, name));
    for (name, flags, options) in [("plain", &[][..], ""), ("secure", &[&*cert, &key], &*ca)] {
        let address = format!("unix:{}", secrets.path(name));
        let line = format!("trace 1 5 233 7 --server {address} {options}");
        let absent = run(&line, "").await;
        assert!(
            absent.err.contains(&format!("cannot connect to {address}")),
            "{absent:?}"
        );
        let _server = Server::start(&[&["--listen", &address], flags].concat()).await;
        assert_eq!(run(&line, "").await, run("trace 1 5 233 7", "").await);
    }
    for form in ["unix:", "/run/socket", "ftp://localhost:1"] {
        let outcome = run(&format!("health --server {form}"), "").await;
        assert!(
            outcome.code == 2 && outcome.err.contains("and unix:PATH"),
            "{outcome:?}"
        );
    }
}

#[cfg(unix)]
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

/// Answers every call as a proxy does when it fails: with this HTTP status and a page.
async fn proxy(status: u16) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let mut connection = h2::server::handshake(socket).await.unwrap();
            while let Some(Ok((_, mut reply))) = connection.accept().await {
                let head = http::Response::builder()
                    .status(status)
                    .header("content-type", "text/html");
                let mut body = reply.send_response(head.body(()).unwrap(), false).unwrap();
                body.send_data("<html>Sorry</html>".into(), true).unwrap();
            }
        }
    });
    address
}

#[tokio::test]
async fn a_failure_below_grpc_says_what_to_do() {
    let secrets = Secrets::new();
    let mut params = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let key = rcgen::KeyPair::generate().unwrap();
    std::fs::write(
        secrets.path("self.pem"),
        params.self_signed(&key).unwrap().pem(),
    )
    .unwrap();
    std::fs::write(secrets.path("self.key"), key.serialize_pem()).unwrap();
    let with_tls = async |cert, key| {
        Server::start(&[
            &secrets.flag("tls-cert", cert),
            &secrets.flag("tls-key", key),
        ])
        .await
    };
    let (plain, secure, authority) = tokio::join!(
        Server::start(&[]),
        with_tls("cert.pem", "key.pem"),
        with_tls("self.pem", "self.key")
    );
    let [ca, own] = ["ca.pem", "self.pem"].map(|name| secrets.flag("tls-ca", name));
    for (target, advice) in [
        (
            proxy(413).await,
            "HTTP 413 Payload Too Large: a proxy refuses so large a request",
        ),
        (
            proxy(502).await,
            "HTTP 502 Bad Gateway: a proxy cannot reach the server",
        ),
        (proxy(200).await, "no gRPC server"),
        (secure.address.clone(), "give --server an https:// URL"),
        (format!("https://{} {ca}", plain.address), "http://"),
        (
            format!("{} {own}", secure.address),
            "name that with --tls-ca",
        ),
        (
            format!("{} {own}", authority.address),
            "basicConstraints=critical,CA:FALSE",
        ),
    ] {
        for command in ["predict 1", "trace 1", "solve 1", "export 1", "health"] {
            let outcome = run(&format!("{command} --server {target}"), "").await;
            assert!(
                outcome.code == 1 && outcome.err.contains(advice),
                "{command}, {target}: {outcome:?}"
            );
        }
    }
}
