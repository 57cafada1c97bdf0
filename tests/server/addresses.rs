//! The forms of `--listen`.

use std::net::{Ipv6Addr, UdpSocket};

use tokio::process::Command;
use tonic::transport::Endpoint;

use crate::predict;
use crate::support::{BINARY, Client, Server, soon};

pub async fn answers(url: String) -> bool {
    let mut client = Client::new(Endpoint::from_shared(url).unwrap().connect_lazy());
    client.predict(predict(&[1])).await.is_ok()
}

pub async fn refusal(address: &str) -> (i32, String) {
    let mut command = Command::new(BINARY);
    command
        .args(["serve", "--listen", address])
        .kill_on_drop(true);
    let output = soon(command.output()).await.unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[tokio::test]
async fn a_port_is_served_in_both_ip_versions() {
    let has_v6 = UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok();
    for (form, host, is_open) in [("localhost:0", "127.0.0.1", false), (":0", "0.0.0.0", true)] {
        let server = Server::start(&["--listen", form]).await;
        let port = server.address.strip_prefix(&format!("{host}:")).unwrap();
        assert!(answers(format!("http://127.0.0.1:{port}")).await);
        assert_eq!(answers(format!("http://[::1]:{port}")).await, has_v6);
        assert_eq!(server.log().contains("beyond loopback"), is_open);
    }
}

#[tokio::test]
async fn a_wrong_form_gets_examples() {
    for form in [
        "50051",
        "localhost",
        "example.com:80",
        ":65536",
        "unix:",
        "unix://host/path",
        "::1:80",
    ] {
        let (code, error) = refusal(form).await;
        assert!(
            code == 2 && error.contains("as in localhost:50051"),
            "{form}: {error}"
        );
    }
}
