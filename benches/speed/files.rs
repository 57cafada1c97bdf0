//! The command line's reader. Each time is that of a whole `predict`.

use std::process::{Command, Stdio};

use tempfile::NamedTempFile;

use crate::measure::{Target, compare, seconds};
use crate::support::{BINARY, random};

type Writer = fn(&[String]) -> String;

/// Games of ten numbers, each between `before` and `after`.
fn games(nums: &[String], before: &str, after: &str) -> String {
    String::from_iter((nums.chunks(10)).map(|it| format!("{before}{}{after}", it.join(" , "))))
}

const FORMS: [(&str, &str, Writer); 11] = [
    ("a column", "", |it| it.join("\n")),
    ("one line", "", |it| it.join(" ")),
    ("decimals", "", |it| it.join(".5\n")),
    ("a game a line", "--each-line", |it| games(it, "", "\n")),
    ("a judge's file", "", |it| games(it, "10\n", "\n")),
    ("one list", "", |it| format!("[{}]", it.join(", "))),
    ("lists amid text", "", |it| games(it, "k = 2, a = [", "] ")),
    ("a table", "--column=b", |it| {
        format!("a,b\nx,{}", it.join("\nx,"))
    }),
    ("a column of lists", "", |it| {
        "nums,played\n".to_owned() + &games(it, "\"[", "]\",RL\n")
    }),
    ("JSON Lines", "", |it| games(it, "{\"nums\": [", "]}\n")),
    ("a JSON array with a bad game", "", |it| {
        let rest = games(it, ", {\"nums\": [", "]}");
        format!("[{{\"nums\": [NaN]}}{rest}]")
    }),
];

fn file(write: Writer, len: usize) -> NamedTempFile {
    let nums = Vec::from_iter(random(len).iter().map(i64::to_string));
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, write(&nums)).unwrap();
    file
}

fn predict(flag: &str, file: &NamedTempFile) -> f64 {
    let mut command = Command::new(BINARY);
    command.arg("predict").args(flag.split_whitespace());
    time(command.arg("--file"), file)
}

fn time(command: &mut Command, file: &NamedTempFile) -> f64 {
    command.arg(file.path()).stderr(Stdio::null());
    seconds(|| assert!(!command.output().unwrap().stdout.is_empty()))
}

pub async fn run() {
    for (name, flag, write) in &FORMS[..2] {
        let file = file(*write, 3_000_000);
        let work = format!("Reading 3 million numbers in {name}");
        let ours = async || predict(flag, &file);
        let theirs = async || time(Command::new("wc").env("LC_ALL", "C").arg("-w"), &file);
        compare([&work, "`wc -w`"], Target::Time(0.6), 21, ours, theirs).await;
    }
    for (name, flag, write) in FORMS {
        let (long, short) = (file(write, 1_000_000), file(write, 100_000));
        let work = format!("Reading 1 million numbers as {name}");
        let ours = async || predict(flag, &long);
        let theirs = async || predict(flag, &short);
        compare([&work, "100,000"], Target::Time(16.0), 3, ours, theirs).await;
    }
}
