//! Input that is long or endless, under a limit on memory.

use std::fmt::Write;

use game_analyzer::{Position, predict};

use crate::run;
use crate::support::{Server, random};

/// More than is read whole.
const LONG: usize = 1_200_000;

/// Runs a pipeline in which `$0` is the binary, with 200 MB of address space and 25 seconds.
#[cfg(target_os = "linux")]
async fn limited(pipeline: &str) -> crate::Outcome {
    let mut command = tokio::process::Command::new("timeout");
    command.args([
        "25",
        "sh",
        "-c",
        &format!("ulimit -v 200000; {pipeline}"),
        crate::support::BINARY,
    ]);
    command
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::piped());
    crate::finish(command.spawn().unwrap()).await
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn endless_and_binary_input_is_refused() {
    for command in ["predict", "solve", "export"] {
        for (source, cause) in [
            ("cat /dev/zero", "it is not text"),
            ("cat \"$0\"", "it is not text"),
            ("yes", "no number in its first 1 MiB"),
            (
                "head -c 64000000 /dev/zero | tr '\\0' 7",
                "over 1 MiB with no separator",
            ),
            ("(seq 300000; cat /dev/zero)", "it is not text"),
            (
                "(printf '1 2 '; head -c 5000 /dev/zero | tr '\\0' 7)",
                "longer than 100 bytes",
            ),
        ] {
            let outcome = limited(&format!("{source} | \"$0\" {command}")).await;
            assert!(
                outcome.code == 1 && outcome.err.contains(cause),
                "{source}, {command}: {outcome:?}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_game_too_large_for_the_memory_is_an_error() {
    // While it is read, and once it is read.
    for pipeline in ["yes 1 | \"$0\" predict", "seq 4000000 | \"$0\" why"] {
        let outcome = limited(pipeline).await;
        assert!(
            outcome.code == 1 && outcome.err.starts_with("error: memory ran out"),
            "{outcome:?}"
        );
    }
}

fn joined(nums: &[i64], separator: &str) -> String {
    nums.iter().fold(String::new(), |mut text, number| {
        _ = write!(text, "{number}{separator}");
        text
    })
}

#[tokio::test]
async fn a_long_list_is_streamed_here_and_to_a_server() {
    let server = Server::start(&[]).await;
    let nums = random(LONG);
    let scores = predict(&Position::new(nums.clone()).unwrap()).scores;
    let scores = format!(
        "\"playerOneScore\":\"{}\",\"playerTwoScore\":\"{}\",\"numberCount\":\"{LONG}\"",
        scores.one, scores.two
    );
    let (column, row) = (
        format!("points\r\n{}", joined(&nums, "\r\n")),
        format!("{LONG}; {}", joined(&nums, "; ")),
    );
    let remote = format!("solve --json --drop-count --server {}", server.address);
    let (local, remote) = tokio::join!(run("solve --json", column), run(&remote, row));
    assert!(
        local.out.contains(&scores) && local.err.contains("heading"),
        "{local:?}"
    );
    assert_eq!((remote.out, &*remote.err), (local.out, ""));
}

#[tokio::test]
async fn a_fault_at_the_end_of_a_stream_voids_the_upload() {
    let server = Server::start(&[]).await;
    let input = "12345678901234\n-12345678901234\n".repeat(LONG / 4) + "1,500";
    let outcome = run(&format!("solve --server {}", server.address), input).await;
    assert_eq!((outcome.code, &*outcome.out), (1, ""));
    assert!(
        outcome
            .err
            .contains("standard input: line 600001: \"1,500\" may be one number"),
        "{outcome:?}"
    );
    server
        .until(&["handled_total", "Solve", "Canceled"], |calls| {
            calls == 1.0
        })
        .await;
}

#[tokio::test]
async fn a_long_contest_file_is_never_one_game() {
    let game = format!("10000 {}\n", "1234567890123456 ".repeat(10_000));
    let (counted, ended) = (format!("52\n{}", game.repeat(52)), game.repeat(52) + "0\n");
    let (counted, ended) = tokio::join!(run("solve --json", counted), run("solve --json", ended));
    assert_eq!(counted.out.matches("\"numberCount\":\"10000\"").count(), 52);
    assert!(
        ended.code == 1 && ended.out.is_empty() && ended.err.contains("games after their counts"),
        "{ended:?}"
    );
}

#[tokio::test]
async fn a_stream_tells_when_it_joins_rows() {
    // The second row starts in either half of a block.
    for (widths, is_noted) in [
        (&[2_490_000, 2_490_000][..], true),
        (&[2_200_000, 2_200_000], true),
        (&[5_000_000], false),
    ] {
        let text = String::from_iter(widths.iter().map(|&width| "7 3 ".repeat(width / 2) + "\n"));
        let outcome = run("solve --json", text).await;
        assert_eq!(
            (outcome.code, outcome.err.contains("one after another")),
            (0, is_noted),
            "{}",
            outcome.err
        );
    }
}

#[tokio::test]
async fn a_stream_is_read_as_a_short_file_of_its_form_is() {
    let (many, count) = ("1.125\n".repeat(1_500_000), "\"numberCount\":\"1500001\"");
    for text in [format!("0.5\n{many}"), format!("{many}0.5\n")] {
        let outcome = run("solve --json", text).await;
        assert!(outcome.out.contains(count), "{}", outcome.err);
    }
    let counted = format!("1000000\n{}", "123456789\n".repeat(1_000_000));
    for (text, flag) in [(many, "--decimal-mark"), (counted, "--drop-count")] {
        let outcome = run("solve --json", text).await;
        assert!(
            outcome.out.is_empty() && outcome.err.contains(flag),
            "{}",
            outcome.err
        );
    }
}
