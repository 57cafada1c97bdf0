//! `--listen unix:PATH`.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::{net::UnixStream, process::Command};

use crate::addresses::{answers, refusal};
use crate::predict;
use crate::support::{BINARY, Client, Server, signal, soon};

#[tokio::test]
async fn a_socket_replaces_only_an_abandoned_one_and_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let address = format!("unix:{}", path.display());

    std::fs::write(&path, "data").unwrap();
    assert!(refusal(&address).await.1.contains("cannot listen on"));
    assert_eq!(std::fs::read(&path).unwrap(), b"data");
    std::fs::remove_file(&path).unwrap();

    let mut first = Server::start(&["--listen", &address]).await;
    assert!(refusal(&address).await.1.contains("in use"));
    assert!(answers(address.clone()).await);
    first.signal("KILL").await;
    first.exit().await;
    assert!(path.exists());

    let mut second = Server::start(&["--listen", &format!("unix://{}", path.display())]).await;
    assert!(answers(address).await);
    second.signal("TERM").await;
    assert!(second.exit().await.success());
    assert!(!path.exists());
}

#[tokio::test]
async fn the_metrics_can_have_a_socket_too() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("metrics");
    let mut command = Command::new(BINARY);
    command.args([
        "serve",
        "--listen=127.0.0.1:0",
        &format!("--metrics-listen=unix:{}", path.display()),
    ]);
    let mut child = command
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(
        log.next_line()
            .await
            .unwrap()
            .unwrap()
            .contains("metrics at")
    );
    let (mut socket, mut page) = (UnixStream::connect(&path).await.unwrap(), String::new());
    socket
        .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
        .await
        .unwrap();
    socket.read_to_string(&mut page).await.unwrap();
    assert!(page.contains("game_analyzer_reload_failing 0"));
    signal(child.id().unwrap(), "TERM").await;
    assert!(soon(child.wait()).await.unwrap().success() && !path.exists());
}

#[tokio::test]
async fn each_connection_to_a_socket_is_a_caller() {
    let folder = tempfile::tempdir().unwrap();
    let address = format!("unix:{}/socket", folder.path().display());
    let server = Server::start(&["--listen", &address, "--log-level=trace"]).await;
    let mut clients = Vec::new();
    for number in 0..2 {
        let mut client = Client::connect(address.clone()).await.unwrap();
        client.predict(predict(&[1])).await.unwrap();
        server.logged(&format!("caller=unix#{number}")).await;
        clients.push(client);
    }
}
