//! Certificates and tokens change while the server runs.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use tokio::process::Command;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};

use crate::support::certs::{Secrets, TOKENS};
use crate::support::{BINARY, Client, Server, assert_error, drain, soon};
use crate::{long_trace, predict};

const FAILING: &[&str] = &["game_analyzer_reload_failing"];
const NEW_TOKEN: &str = "third-s3cret";
const FILES: [(&str, &str); 4] = [
    ("tls-cert", "cert.pem"),
    ("tls-key", "key.pem"),
    ("tls-client-ca", "ca.pem"),
    ("token-file", "tokens"),
];

fn successor() -> Secrets {
    let secrets = Secrets::new();
    fs::write(secrets.path("tokens"), NEW_TOKEN).unwrap();
    secrets
}

async fn serve(folder: &Path) -> Server {
    let flags = FILES.map(|(flag, name)| format!("--{flag}={}", folder.join(name).display()));
    Server::start(&flags.each_ref().map(String::as_str)).await
}

/// It trusts the authority of `trusted`, and shows the certificate of `shown`.
fn connect(server: &Server, trusted: &Secrets, shown: &Secrets) -> Channel {
    let tls = ClientTlsConfig::new()
        .ca_certificate(trusted.authority())
        .identity(shown.identity());
    let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
    endpoint.tls_config(tls).unwrap().connect_lazy()
}

fn with_token<T>(message: T, token: &str) -> Request<T> {
    let mut request = Request::new(message);
    let value = format!("Bearer {token}").parse().unwrap();
    request.metadata_mut().insert("authorization", value);
    request
}

async fn call(channel: &Channel, token: &str) -> Result<(), Status> {
    let request = with_token(predict(&[1]), token);
    Client::new(channel.clone())
        .predict(request)
        .await
        .map(drop)
}

#[tokio::test]
async fn a_stream_outlives_the_rotation_of_a_mounted_secret() {
    let (old, new, mount) = (Secrets::new(), successor(), tempfile::tempdir().unwrap());
    // As Kubernetes does it: the files are links into a folder that is itself a link.
    let publish = |secrets: &Secrets| {
        symlink(secrets.path(""), mount.path().join("..next")).unwrap();
        fs::rename(mount.path().join("..next"), mount.path().join("..data")).unwrap();
    };
    publish(&old);
    for (_, name) in FILES {
        symlink(format!("..data/{name}"), mount.path().join(name)).unwrap();
    }
    let server = serve(mount.path()).await;
    let before = connect(&server, &old, &old);
    let request = with_token(long_trace(1), TOKENS[0]);
    let mut stream = Client::new(before.clone())
        .trace(request)
        .await
        .unwrap()
        .into_inner();
    let mut moves = stream.message().await.unwrap().unwrap().moves;

    publish(&new);
    server.logged("reloaded the TLS settings").await;
    server.logged("reloaded the tokens").await;
    assert_eq!(server.metric(&["handled_total", "Trace"]).await, 0.0);
    assert_error(
        call(&before, TOKENS[0]).await,
        Code::Unauthenticated,
        "INVALID_TOKEN",
    );
    // Only the old connection can succeed with the old certificates.
    call(&before, NEW_TOKEN).await.unwrap();
    call(&connect(&server, &new, &new), NEW_TOKEN)
        .await
        .unwrap();
    call(&connect(&server, &old, &new), NEW_TOKEN)
        .await
        .unwrap_err();
    call(&connect(&server, &new, &old), NEW_TOKEN)
        .await
        .unwrap_err();

    let (rest, end) = drain(stream).await;
    end.unwrap();
    moves.extend(rest.into_iter().flat_map(|response| response.moves));
    assert!(moves.iter().map(|it| it.ply).eq(1..=200_000));
    assert!(!server.log().contains("s3cret"));
}

#[tokio::test]
async fn only_a_token_that_the_file_lists_now_is_admitted() {
    let secrets = Secrets::new();
    let path = secrets.path("tokens");
    fs::write(&path, "# For the replays\n #old\nkept\nrevoked\n").unwrap();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    let channel = server.channel().await;
    let admitted = async || {
        let calls = ["#old", "kept", "revoked"].map(async |it| call(&channel, it).await.is_ok());
        futures_util::future::join_all(calls).await
    };
    assert_eq!(admitted().await, [false, true, true]);
    for (text, keeps, cause) in [
        (
            Some(&b"a s3cret\nkept\n\xffs3cret"[..]),
            true,
            "line 1, line 3",
        ),
        (Some(b"#revoked\n"), false, "has no token"),
        (None, false, "cannot read"),
    ] {
        (text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text))).unwrap();
        server.logged(cause).await;
        server.until(FAILING, |failing| failing == 1.0).await;
        assert_eq!(admitted().await, [false, keeps, false]);
        fs::write(&path, "kept\nrevoked\n").unwrap();
        server.until(FAILING, |failing| failing == 0.0).await;
        assert_eq!(admitted().await, [false, true, true]);
    }
    assert!(!server.log().contains("s3cret"));
}

#[tokio::test]
async fn a_swap_of_files_causes_no_refusal() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    let (channel, path) = (server.channel().await, secrets.path("tokens"));
    // The file is gone, or empty, for most of the time.
    let swap = async {
        while server.log().matches("reloaded the tokens").count() < 3 {
            fs::remove_file(&path).unwrap();
            server.signal("HUP").await;
            fs::write(&path, "").unwrap();
            call(&channel, TOKENS[0]).await.unwrap();
            fs::write(&path, TOKENS[0]).unwrap();
            server.signal("HUP").await;
            call(&channel, TOKENS[0]).await.unwrap();
        }
    };
    soon(swap).await;
    assert!(!server.log().contains("only a part"));
}

#[tokio::test]
async fn a_bad_key_keeps_the_old_one_and_no_client_authority_that_has_gone() {
    let (live, new) = (Secrets::new(), successor());
    let server = serve(Path::new(&live.path(""))).await;
    let replace = |name| fs::copy(new.path(name), live.path(name)).unwrap();
    let [revoked, known, later] = [&live, &new, &new].map(|shown| connect(&server, &live, shown));
    let key = fs::read(live.path("key.pem")).unwrap();

    _ = ["ca.pem", "key.pem", "tokens"].map(replace);
    server.logged("certificate or key is not usable").await;
    server.logged("reloaded the tokens").await;
    server.until(FAILING, |failing| failing == 1.0).await;
    call(&known, NEW_TOKEN).await.unwrap();
    call(&revoked, NEW_TOKEN).await.unwrap_err();

    fs::write(live.path("key.pem"), key).unwrap();
    server.until(FAILING, |failing| failing == 0.0).await;
    fs::remove_file(live.path("ca.pem")).unwrap();
    server.logged("cannot read").await;
    call(&later, NEW_TOKEN).await.unwrap_err();
    assert!(!server.log().contains("s3cret"));
}

#[tokio::test]
async fn sighup_reloads_even_unchanged_files_and_stops_nothing() {
    let secrets = Secrets::new();
    let server = serve(Path::new(&secrets.path(""))).await;
    server.signal("HUP").await;
    server.logged("reloaded the TLS settings").await;
    server.logged("reloaded the tokens").await;
    call(&connect(&server, &secrets, &secrets), TOKENS[1])
        .await
        .unwrap();
}

#[tokio::test]
async fn tokens_from_a_pipe_are_read_once() {
    let mut command = Command::new("bash");
    let script = r#"exec "$0" "$@" --token-file <(echo piped)"#;
    command.args(["-c", script, BINARY]);
    let server = Server::spawn(command, &[]).await;
    server.signal("HUP").await;
    server.logged("no file to reload").await;
    call(&server.channel().await, "piped").await.unwrap();
}

#[tokio::test]
async fn a_key_that_lost_its_line_ends_is_not_logged() {
    let secrets = Secrets::new();
    let server = serve(Path::new(&secrets.path(""))).await;
    let key = fs::read_to_string(secrets.path("key.pem")).unwrap();
    fs::write(secrets.path("key.pem"), key.replace('\n', " ")).unwrap();
    let line = server.logged("only a part of the TLS").await;
    assert!(
        line.ends_with("the key file has no private key in valid PEM\""),
        "{line}"
    );
}

#[tokio::test]
async fn a_token_stays_the_same_caller_when_another_is_removed() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens"), "--log-level=trace"]).await;
    let channel = server.channel().await;
    for token in TOKENS {
        call(&channel, token).await.unwrap();
    }
    fs::write(secrets.path("tokens"), TOKENS[1]).unwrap();
    server.logged("reloaded the tokens").await;
    call(&channel, TOKENS[1]).await.unwrap();
    call(&channel, TOKENS[0]).await.unwrap_err();
    server.logged("Unauthenticated").await;
    let log = server.log();
    let callers = Vec::from_iter(
        log.split("caller=token ")
            .skip(1)
            .map(|rest| rest.split(' ').next()),
    );
    assert!(
        callers[0] != callers[1] && callers[1] == callers[2],
        "{callers:?}"
    );
}

#[tokio::test]
async fn a_signal_ends_the_wait_for_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    // Opening the pipe to write returns once the server reads it.
    let script = r#"mkfifo pipe; "$0" serve --token-file pipe & exec 3>pipe; kill $!; wait $!"#;
    let mut command = Command::new("sh");
    command
        .args(["-c", script, BINARY])
        .current_dir(&folder)
        .kill_on_drop(true);
    assert_eq!(soon(command.status()).await.unwrap().code(), Some(128 + 15));
}
