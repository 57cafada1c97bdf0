//! TLS, client certificates and bearer tokens.

use rand::RngExt;
use tonic::Code;
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::support::certs::{Secrets, TOKENS};
use crate::support::raw::{self, Raw};
use crate::support::{Client, Server, assert_error, rng};
use crate::{framed, predict};

async fn can_predict(server: &Server, tls: Option<ClientTlsConfig>) -> bool {
    let secure = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
    let endpoint = tls.map_or(server.endpoint(), |tls| secure.tls_config(tls).unwrap());
    Client::new(endpoint.connect_lazy())
        .predict(predict(&[1]))
        .await
        .is_ok()
}

#[tokio::test]
async fn tls_and_mutual_tls_admit_only_the_trusted() {
    let (ours, theirs) = (Secrets::new(), Secrets::new());
    let flags = [
        ours.flag("tls-cert", "cert.pem"),
        ours.flag("tls-key", "key.pem"),
        ours.flag("tls-client-ca", "ca.pem"),
    ];
    let trusting = |secrets: &Secrets| ClientTlsConfig::new().ca_certificate(secrets.authority());
    for mutual in [false, true] {
        let flags = flags.each_ref().map(String::as_str);
        let server = Server::start(&flags[..2 + usize::from(mutual)]).await;
        assert!(!can_predict(&server, None).await);
        assert!(!can_predict(&server, Some(trusting(&theirs))).await);
        assert_eq!(can_predict(&server, Some(trusting(&ours))).await, !mutual);
        assert_eq!(
            can_predict(&server, Some(trusting(&ours).identity(theirs.identity()))).await,
            !mutual
        );
        assert!(can_predict(&server, Some(trusting(&ours).identity(ours.identity()))).await);
        server.idle().await;
    }
}

#[tokio::test]
async fn tokens_guard_all_but_health_and_are_never_logged() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens"), "--log-level=trace"]).await;
    let client = Raw::connect(&server.address).await;
    let empty = framed(&predict(&[]));

    let mut wrong = [
        "",
        "Bearer",
        "Bearer  ",
        "Bearer first",
        "Bearer first-s3cret2",
        "Basic first-s3cret",
        TOKENS[0],
    ]
    .map(str::to_owned)
    .to_vec();
    let mut rng = rng(5);
    for _ in 0..50 {
        let mut token = TOKENS[0].as_bytes().to_vec();
        token[rng.random_range(0..TOKENS[0].len())] = rng.random_range(b'A'..=b'Z');
        wrong.push(format!("Bearer {}", String::from_utf8(token).unwrap()));
    }
    for value in &wrong {
        let result = client
            .call(raw::PREDICT, &[("authorization", value)], empty.clone())
            .await;
        assert_error(result, Code::Unauthenticated, "INVALID_TOKEN");
    }
    for path in [
        raw::TRACE,
        "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
        "/grpc.health.v1.Health/Check/x",
    ] {
        assert_error(
            client.call(path, &[], empty.clone()).await,
            Code::Unauthenticated,
            "INVALID_TOKEN",
        );
    }
    for value in [
        format!("Bearer {}", TOKENS[0]),
        format!("bearer {}", TOKENS[1]),
    ] {
        client
            .call(raw::PREDICT, &[("authorization", &value)], empty.clone())
            .await
            .unwrap();
    }
    client.call(raw::HEALTH, &[], empty).await.unwrap();
    server.logged("method=\"Check\"").await;
    assert!(!server.log().contains("s3cret"));
    server.idle().await;
}

#[tokio::test]
async fn listening_beyond_loopback_unprotected_is_warned_of() {
    let secrets = Secrets::new();
    let (open, tokens) = ("--listen=0.0.0.0:0", secrets.flag("token-file", "tokens"));
    for (flags, warned) in [(&[open][..], true), (&[open, &tokens], false), (&[], false)] {
        assert_eq!(
            Server::start(flags)
                .await
                .log()
                .contains("neither TLS nor tokens"),
            warned
        );
    }
}
