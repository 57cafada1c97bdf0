//! The command line, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod completions;
mod deal;
mod decimals;
mod export;
mod files;
mod games;
mod generated;
mod long;
mod misreadings;
mod one_reading;
mod output;
mod remote;
mod variants;
mod why;

use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

#[derive(Debug, PartialEq)]
struct Outcome {
    code: i32,
    out: String,
    err: String,
}

/// `line` is split at spaces.
async fn spawn(line: &str, input: &[u8]) -> Child {
    spawn_program(support::BINARY, line, input).await
}

async fn spawn_program(program: &str, line: &str, input: &[u8]) -> Child {
    let mut command = Command::new(program);
    command
        .args(line.split_whitespace())
        .env_remove("CLICOLOR_FORCE")
        .kill_on_drop(true);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A command that does not read its input may be gone already.
    _ = child.stdin.take().unwrap().write_all(input).await;
    child
}

async fn finish(child: Child) -> Outcome {
    let output = support::soon(child.wait_with_output()).await.unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

async fn run(line: &str, input: impl AsRef<[u8]>) -> Outcome {
    finish(spawn(line, input.as_ref()).await).await
}

fn as_json(nums: &[i64]) -> Vec<u8> {
    serde_json::to_vec(nums).unwrap()
}
