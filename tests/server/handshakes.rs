//! What the server says of TLS handshakes that fail.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::transport::{ClientTlsConfig, Endpoint};

use crate::predict;
use crate::support::certs::Secrets;
use crate::support::{Client, Server, soon};

const FAILED: &[&str] = &["tls_handshakes_failed_total"];

async fn start(ours: &Secrets) -> Server {
    Server::start(&[
        &ours.flag("tls-cert", "cert.pem"),
        &ours.flag("tls-key", "key.pem"),
        &ours.flag("tls-client-ca", "ca.pem"),
    ])
    .await
}

#[tokio::test]
async fn each_is_logged_with_its_peer_and_its_cause() {
    let (ours, theirs) = (Secrets::new(), Secrets::new());
    let trusting = |it: &Secrets| ClientTlsConfig::new().ca_certificate(it.authority());
    for (tls, cause) in [
        (None, "plain text"),
        (Some(trusting(&ours)), "no certificates"),
        (
            Some(trusting(&ours).identity(theirs.identity())),
            "invalid peer certificate",
        ),
        (Some(trusting(&theirs)), "received fatal alert"),
    ] {
        let server = start(&ours).await;
        let secure = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
        let endpoint = tls.map_or(server.endpoint(), |tls| secure.tls_config(tls).unwrap());
        let call = Client::new(endpoint.connect_lazy())
            .predict(predict(&[1]))
            .await;
        assert!(call.is_err());
        let line = server.logged("a TLS handshake failed").await;
        assert!(
            line.contains("peer=127.0.0.1:") && line.contains(cause),
            "{line}"
        );
    }
}

#[tokio::test]
async fn all_are_counted_but_few_logged_and_a_probe_of_the_port_is_neither() {
    let server = start(&Secrets::new()).await;
    let start = std::time::Instant::now();
    for greeting in ["", "GET / HTTP/1.1\r\n\r\n"].repeat(20) {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(greeting.as_bytes()).await.unwrap();
        _ = socket.shutdown().await;
        _ = soon(socket.read_to_end(&mut Vec::new())).await;
    }
    server
        .until(&["connections_open"], |open| open == 0.0)
        .await;
    server.until(FAILED, |count| count == 20.0).await;
    server.logged("a TLS handshake failed").await;
    let lines = server.log().matches("handshake failed").count();
    assert!(lines as u64 <= 1 + start.elapsed().as_secs());
}
