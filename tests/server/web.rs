//! The pages, gRPC-Web, CORS, TLS for HTTP clients, and `--grpc-only`.

use std::sync::Arc;

use game_analyzer::proto::ExplainRequest;
use http::Version;
use tokio::net::TcpStream;
use tokio_rustls::rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio_rustls::{TlsConnector, rustls};
use tonic::body::Body;

use crate::support::certs::{Secrets, TOKENS};
use crate::support::http::{Http, JSON, VERSIONS, envelopes, path_of, sized};
use crate::support::raw::{self, Raw, framed};
use crate::support::{Server, random};
use crate::{predict, trace};

const GRPC_WEB: (&str, &str) = ("content-type", "application/grpc-web+proto");

#[tokio::test]
async fn the_pages_need_no_token_and_are_served_as_they_are_written() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    server
        .logged(&format!("board is at http://{}/", server.address))
        .await;
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/board")).unwrap() {
            let file = file.unwrap();
            let path = format!("/board/{}", file.file_name().display());
            let page = client.get(&path.replace("board/index.html", "")).await;
            assert_eq!(page.body, std::fs::read(file.path()).unwrap(), "{path}");
            assert!(
                page.header("content-security-policy")
                    .starts_with("default-src 'none'")
            );
        }
        let health = client.get("/healthz").await;
        assert_eq!((health.status, &*health.body), (200, &b"SERVING\n"[..]));
        for path in ["/favicon.ico", "/board/absent.js", "/board/..%2Flib.rs"] {
            assert_eq!(client.get(path).await.status, 404, "{path}");
        }
    }
    assert_eq!(server.metric(&["grpc_server_started_total"]).await, 0.0);
}

#[tokio::test]
async fn grpc_web_carries_the_messages_and_the_status_of_grpc() {
    let server = Server::start(&[]).await;
    let (grpc, request) = (
        Raw::connect(&server.address).await,
        framed(&trace(&[1, 5, 2], 1)),
    );
    let expected = envelopes(
        grpc.call(raw::TRACE, &[], request.clone())
            .await
            .unwrap()
            .into(),
    );
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        let mut found = envelopes(
            client
                .call("Trace", &[GRPC_WEB], sized(request.clone()))
                .await
                .body,
        );
        assert_eq!(found.pop(), Some((0x80, "grpc-status:0\r\n".into())));
        assert_eq!(found, expected);
        let refusal = client
            .call("Trace", &[GRPC_WEB], sized(framed(&trace(&[], -1))))
            .await;
        let status = tonic::Status::from_header_map(&refusal.headers).unwrap();
        assert_eq!(crate::support::reason(&status), "INVALID_BATCH_SIZE");
    }
    assert_eq!(server.metric(&["handled_total", "Trace", "OK"]).await, 3.0);
    assert_eq!(
        server.metric(&["handled_total", "InvalidArgument"]).await,
        2.0
    );
}

#[tokio::test]
async fn grpc_web_in_text_is_charged_while_it_is_unread() {
    let server = Server::start(&[]).await;
    let text = "application/grpc-web-text";
    let head = http::Request::post(format!("http://localhost{}", path_of("Explain")));
    let head = head
        .header("content-type", GRPC_WEB.1)
        .header("accept", text)
        .body(())
        .unwrap();
    let body = framed(&ExplainRequest { nums: random(150) });
    let mut client = Raw::with_window(&server.address, 1)
        .await
        .0
        .ready()
        .await
        .unwrap();
    let (response, mut upload) = client.send_request(head, false).unwrap();
    upload.send_data(body, true).unwrap();
    let mut reply = response.await.unwrap().into_body();
    // The first byte of a frame's prefix, in base64. So the piece has been copied.
    assert_eq!(reply.data().await.unwrap().unwrap(), "A");
    assert!(server.metric(&["queued_reply_bytes"]).await > 40_000.0);
    drop((reply, upload));
    server
        .until(&["queued_reply_bytes"], |bytes| bytes == 0.0)
        .await;
}

#[tokio::test]
async fn only_the_origins_that_are_named_are_allowed() {
    let secrets = Secrets::new();
    let (tokens, site) = (secrets.flag("token-file", "tokens"), "https://site.example");
    for (flag, expected) in [
        ("--max-wait=1s", ""),
        ("--cors-origin=https://other.example", ""),
        (
            "--cors-origin=http://localhost:3000,https://Site.example/",
            site,
        ),
        ("--cors-origin=*", "*"),
    ] {
        let server = Server::start(&[flag, &tokens]).await;
        let mut client = Http::connect(&server.address, Version::HTTP_2).await;
        let asked = [
            ("origin", site),
            ("access-control-request-method", "POST"),
            (
                "access-control-request-headers",
                "authorization,content-type",
            ),
        ];
        let preflight = client
            .send(("OPTIONS", raw::PREDICT), &asked, Body::empty())
            .await;
        assert_eq!(preflight.header("access-control-allow-origin"), expected);
        for content_type in [JSON, GRPC_WEB] {
            let refusal = client
                .call("Predict", &[content_type, asked[0]], sized(""))
                .await;
            assert_eq!(refusal.header("access-control-allow-origin"), expected);
            if !expected.is_empty() {
                assert_eq!(refusal.header("access-control-expose-headers"), "*");
                assert_eq!(preflight.status, 200);
                assert_eq!(preflight.header("access-control-allow-headers"), asked[2].1);
            }
        }
    }
}

#[tokio::test]
async fn another_site_s_get_is_refused_unless_it_is_allowed_or_a_link() {
    let (named, other) = (
        ("origin", "https://site.example"),
        ("origin", "https://other.example"),
    );
    let (site, dest) = (|it| ("sec-fetch-site", it), |it| ("sec-fetch-dest", it));
    let flags = [
        "--max-wait=1s",
        "--cors-origin=https://site.example",
        "--cors-origin=*",
    ];
    for (index, flag) in flags.into_iter().enumerate() {
        let server = Server::start(&[flag]).await;
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        // Each with the first of the flags that allows it.
        for (headers, allowed_from) in [
            (&[][..], 0),
            (&[site("same-origin"), dest("empty")], 0),
            (&[site("none"), dest("document")], 0),
            (&[site("cross-site"), dest("document")], 0),
            (&[site("cross-site"), dest("empty"), named], 1),
            (&[named], 1),
            (&[site("cross-site"), dest("empty"), other], 2),
            (&[site("cross-site"), dest("image")], 2),
            (&[site("cross-site"), dest("iframe")], 2),
            (&[site("same-site"), dest("empty")], 2),
        ] {
            for method in [raw::PREDICT, raw::TRACE] {
                let path = format!("{method}?encoding=json&message=%7B%7D");
                let reply = client.send(("GET", &path), headers, Body::empty()).await;
                match index >= allowed_from {
                    true => assert_eq!(reply.status, 200, "{flag} {headers:?}"),
                    false => {
                        assert_eq!(reply.outcome(), "403 permission_denied ORIGIN_NOT_ALLOWED")
                    }
                }
            }
        }
    }
}

#[tokio::test]
async fn credentials_are_allowed_only_with_the_flag_and_for_named_origins() {
    let (named, site) = ("--cors-origin=https://site.example", "https://site.example");
    for (flags, allowed) in [(&[named][..], ""), (&[named, "--cors-credentials"], "true")] {
        let server = Server::start(flags).await;
        let mut client = Http::connect(&server.address, Version::HTTP_11).await;
        for (origin, expected) in [(site, site), ("https://other.example", "")] {
            let reply = (client.call("Trace", &[JSON, ("origin", origin)], sized("{}"))).await;
            assert_eq!(reply.header("access-control-allow-origin"), expected);
            assert_eq!(reply.header("access-control-allow-credentials"), allowed);
            let exposed = reply.header("access-control-expose-headers");
            assert_eq!(exposed.contains("grpc-status,"), allowed == "true");
        }
    }
}

#[tokio::test]
async fn the_description_needs_a_token_where_calls_do() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let refusal = client.get("/openapi.json").await;
    assert_eq!(refusal.outcome(), "401 unauthenticated INVALID_TOKEN");
    let bearer = format!("Bearer {}", TOKENS[0]);
    let token = [("authorization", &*bearer)];
    let page = (client.send(("GET", "/openapi.json"), &token, Body::empty())).await;
    assert_eq!(page.header("cache-control"), "private");
    assert_eq!(page.json()["security"].to_string(), r#"[{"token":[]}]"#);
}

async fn handshake(
    server: &Server,
    secrets: &Secrets,
    protocol: &str,
) -> std::io::Result<tokio_rustls::client::TlsStream<TcpStream>> {
    let mut roots = rustls::RootCertStore::empty();
    roots
        .add(CertificateDer::from_pem_file(secrets.path("ca.pem")).unwrap())
        .unwrap();
    #[allow(deprecated, reason = "the server has the same provider")]
    let mut config = rustls::ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    config.alpn_protocols = vec![protocol.into()];
    let socket = TcpStream::connect(&server.address).await?;
    TlsConnector::from(Arc::new(config))
        .connect("127.0.0.1".try_into().unwrap(), socket)
        .await
}

#[tokio::test]
async fn tls_offers_both_versions_unless_only_grpc_is_served() {
    let secrets = Secrets::new();
    let (cert, key) = (
        secrets.flag("tls-cert", "cert.pem"),
        secrets.flag("tls-key", "key.pem"),
    );
    let server = Server::start(&[&cert, &key]).await;
    server.logged("board is at https://").await;
    // A handshake that never begins holds up no other.
    let _silent = TcpStream::connect(&server.address).await.unwrap();
    for (protocol, version) in ["http/1.1", "h2"].into_iter().zip(VERSIONS) {
        let mut client = Http::over(
            handshake(&server, &secrets, protocol).await.unwrap(),
            version,
        )
        .await;
        let reply = client
            .call("Predict", &[JSON], sized(r#"{"nums": [1, 5, 2]}"#))
            .await;
        assert_eq!(reply.json()["prediction"]["margin"], "-2");
        assert_eq!(client.get("/").await.status, 200);
    }
    let server = Server::start(&[&cert, &key, "--grpc-only"]).await;
    assert!(handshake(&server, &secrets, "http/1.1").await.is_err());
    assert!(handshake(&server, &secrets, "h2").await.is_ok());
}

#[tokio::test]
async fn grpc_only_turns_the_rest_off() {
    let server = Server::start(&["--grpc-only"]).await;
    server.client().await.predict(predict(&[1])).await.unwrap();
    let mut client = Http::connect(&server.address, Version::HTTP_2).await;
    for path in [
        "/",
        "/healthz",
        "/openapi.json",
        &format!("{}?encoding=json&message=%7B%7D", raw::TRACE),
    ] {
        assert_eq!(client.get(path).await.status, 405);
    }
    assert_eq!(client.call("Trace", &[JSON], sized("{}")).await.status, 415);
    for content_type in [JSON, GRPC_WEB] {
        assert_eq!(
            client
                .call("Predict", &[content_type], sized("{}"))
                .await
                .status,
            415
        );
    }
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    assert!(
        client
            .start(("GET", "/"), &[], Body::empty())
            .await
            .is_err()
    );
    assert!(!server.log().contains("board"));
}

#[tokio::test]
async fn head_gets_the_status_and_the_headers_of_get() {
    let server = Server::start(&[]).await;
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        for (method, nums, site, status) in [
            ("Predict", "1,5,2", "none", 200),
            ("Trace", "1,5,2", "none", 200),
            ("Predict", "0.5", "none", 400),
            ("Predict", "1,5,2", "cross-site", 403),
            ("Nothing", "1,5,2", "none", 404),
        ] {
            let query = format!("encoding=json&message=%7B%22nums%22:[{nums}]%7D");
            let path = format!("/gameanalyzer.v1.GameAnalyzer/{method}?{query}");
            let headers = [("sec-fetch-site", site)];
            let get = client.send(("GET", &path), &headers, Body::empty()).await;
            let head = client.send(("HEAD", &path), &headers, Body::empty()).await;
            assert_eq!([get.status, head.status], [status; 2], "{path}");
            assert!(head.body.is_empty() && !get.body.is_empty());
            for name in ["content-type", "cache-control"] {
                assert_eq!(head.headers.get(name), get.headers.get(name), "{path}");
            }
        }
    }
}

#[tokio::test]
async fn other_methods_get_their_status_and_head_gets_no_body() {
    let server = Server::start(&[]).await;
    for version in VERSIONS {
        let mut client = Http::connect(&server.address, version).await;
        for (method, path, status) in [
            ("HEAD", "/healthz", 200),
            ("HEAD", "/board/main.js", 200),
            ("HEAD", raw::SOLVE, 405),
            ("POST", "/healthz", 405),
            ("DELETE", "/board/main.js", 405),
            ("GET", "/board/a/b", 404),
            ("GET", "/a/b/", 404),
        ] {
            let reply = client.send((method, path), &[], Body::empty()).await;
            assert_eq!(
                (reply.status, reply.body.len()),
                (status, 0),
                "{method} {path}"
            );
        }
    }
}
