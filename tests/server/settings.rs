//! Settings are checked before a port is bound.

use tokio::process::Command;

use crate::support::{BINARY, Server, certs::Secrets, soon};

#[tokio::test]
async fn a_bad_setting_is_named_before_the_port_in_use_is() {
    let server = Server::start(&[]).await;
    let (ours, theirs) = (Secrets::new(), Secrets::new());
    std::fs::write(ours.path("blank"), "\n").unwrap();
    std::fs::write(ours.path("spaced"), "a\nsecret with spaces").unwrap();
    let cert = ours.flag("tls-cert", "cert.pem");
    for (flags, code, cause) in [
        (vec![], 1, "cannot listen on 127.0.0.1"),
        (vec!["--max-numbers=0".into()], 2, "--max-numbers"),
        (vec!["--memory-budget=12".into()], 2, "from 1MiB"),
        (vec!["--stall-timeout=0s".into()], 2, "more than zero"),
        (vec!["--max-connections=0".into()], 2, "--max-connections"),
        (vec!["--max-wait=2years".into()], 2, "at most 365 days"),
        (vec!["--shutdown-grace=soon".into()], 2, "--shutdown-grace"),
        (
            vec!["--cors-origin=example.com".into()],
            2,
            "as in https://",
        ),
        (
            vec!["--cors-origin=https://example.com/app".into()],
            2,
            "no path",
        ),
        (
            vec!["--cors-origin=https://example.com:443".into()],
            2,
            "no default port",
        ),
        (
            vec!["--cors-origin=https://*.example.com".into()],
            2,
            "--cors-origin",
        ),
        (
            vec!["--cors-origin=*".into(), "--grpc-only".into()],
            1,
            "shuts out",
        ),
        (vec!["--cors-credentials".into()], 1, "needs sites"),
        (
            vec![
                "--cors-credentials".into(),
                "--cors-origin=http://a.example,*".into(),
            ],
            1,
            "never takes *",
        ),
        (vec![cert.clone()], 2, "--tls-key"),
        (
            vec![cert.clone(), ours.flag("tls-key", "blank")],
            1,
            "not a PEM file",
        ),
        (
            vec![cert, theirs.flag("tls-key", "key.pem")],
            1,
            "not usable",
        ),
        (vec![ours.flag("token-file", "absent")], 1, "cannot read"),
        (vec![ours.flag("token-file", "blank")], 1, "has no token"),
        (vec![ours.flag("token-file", "spaced")], 1, "line 2"),
    ] {
        let mut command = Command::new(BINARY);
        command
            .args(["serve", "--listen", &server.address])
            .args(&flags)
            .kill_on_drop(true);
        let output = soon(command.output()).await.unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{error}");
        assert!(
            error.contains(cause) && !error.contains("secret"),
            "{error}"
        );
        assert!(code == 2 || error.lines().count() == 1, "{error}");
    }
}

#[test]
fn every_flag_has_a_variable() {
    let output = std::process::Command::new(BINARY)
        .args(["serve", "--help"])
        .output()
        .unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    let flags: Vec<_> = help
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next())
        .collect();
    assert!(flags.contains(&"memory-budget"));
    for flag in flags {
        assert!(
            help.contains(&format!(
                "GAME_ANALYZER_{}=",
                flag.to_uppercase().replace('-', "_")
            )),
            "{flag}"
        );
    }
}
