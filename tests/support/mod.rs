//! Starts the real binary on a free port. The tests and the benchmarks share this.

#![allow(dead_code, reason = "no one user needs all of it")]

pub mod certs;
pub mod exact;
pub mod http;
pub mod paused;
pub mod raw;
pub mod uploads;

use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use game_analyzer::proto::game_analyzer_client::GameAnalyzerClient;
use game_analyzer::{Side, proto::SolveRequest, proto::SolveResponse};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status, Streaming};
use tonic_types::StatusExt;

pub const BINARY: &str = env!("CARGO_BIN_EXE_game-analyzer");
pub const BUDGET_USED: &str = "game_analyzer_memory_budget_used_bytes";

pub type Client = GameAnalyzerClient<Channel>;

/// Killed when dropped.
pub struct Server {
    pub address: String,
    pub metrics_address: String,
    child: Child,
    log: watch::Receiver<Vec<String>>,
}

impl Server {
    pub async fn start(args: &[&str]) -> Self {
        Self::spawn(Command::new(BINARY), args).await
    }

    /// `command` runs the binary. `args` may override the addresses.
    pub async fn spawn(mut command: Command, args: &[&str]) -> Self {
        command
            .arg("serve")
            .args(args)
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command.env("GAME_ANALYZER_LISTEN", "127.0.0.1:0");
        command.env("GAME_ANALYZER_METRICS_LISTEN", "127.0.0.1:0");
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (sender, log) = watch::channel(Vec::new());
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                sender.send_modify(|log| log.push(line));
            }
        });
        let (address, metrics_address) = Default::default();
        let mut server = Self {
            address,
            metrics_address,
            child,
            log,
        };
        server.address = server.address_after("listening on ").await;
        let url = server.address_after("metrics at http://").await;
        server.metrics_address = url.strip_suffix("/metrics").unwrap().to_owned();
        server
    }

    async fn address_after(&self, prefix: &str) -> String {
        let line = self.logged(prefix).await;
        let rest = line.split_once(prefix).unwrap().1;
        rest.split(['"', ' ']).next().unwrap().to_owned()
    }

    /// Waits for a log line that contains `text`.
    pub async fn logged(&self, text: &str) -> String {
        let find = |log: &Vec<String>| log.iter().find(|line| line.contains(text)).cloned();
        let mut log = self.log.clone();
        _ = soon(log.wait_for(|log| find(log).is_some())).await;
        find(&log.borrow()).unwrap_or_else(|| panic!("no {text:?} in {:?}", self.log()))
    }

    pub fn log(&self) -> String {
        self.log.borrow().join("\n")
    }

    pub fn endpoint(&self) -> Endpoint {
        Endpoint::from_shared(format!("http://{}", self.address)).unwrap()
    }

    pub async fn channel(&self) -> Channel {
        self.endpoint().connect().await.unwrap()
    }

    pub async fn client(&self) -> Client {
        Client::new(self.channel().await)
    }

    pub async fn metrics(&self) -> String {
        let mut socket = TcpStream::connect(&self.metrics_address).await.unwrap();
        socket
            .write_all(b"GET /metrics HTTP/1.0\r\n\r\n")
            .await
            .unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).await.unwrap();
        page
    }

    /// The sum of the series whose lines contain all of `parts`.
    pub async fn metric(&self, parts: &[&str]) -> f64 {
        let page = self.metrics().await;
        let lines = page.lines().filter(|line| !line.starts_with('#'));
        let lines = lines.filter(|line| parts.iter().all(|part| line.contains(part)));
        lines
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    /// Scrapes until the metric satisfies `holds`.
    pub async fn until(&self, parts: &[&str], holds: impl Fn(f64) -> bool) {
        let mut scrapes = tokio::time::interval(Duration::from_millis(5));
        soon(async {
            while !holds(self.metric(parts).await) {
                scrapes.tick().await;
            }
        })
        .await;
    }

    /// Waits until no call holds any of the budget.
    pub async fn idle(&self) {
        self.until(&[BUDGET_USED], |used| used == 0.0).await;
    }

    pub fn pid(&self) -> u32 {
        self.child.id().unwrap()
    }

    #[cfg(unix)]
    pub async fn signal(&self, name: &str) {
        signal(self.pid(), name).await;
    }

    pub async fn exit(&mut self) -> ExitStatus {
        soon(self.child.wait()).await.unwrap()
    }

    /// `VmRSS` or `VmHWM`, in MiB. Linux only.
    pub fn memory(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
            / 1024.0
    }
}

#[cfg(unix)]
pub async fn signal(pid: u32, name: &str) {
    let kill = format!("kill -{name} {pid}");
    let status = Command::new("sh").args(["-c", &kill]).status().await;
    assert!(status.unwrap().success());
}

/// Fails a test that would otherwise hang.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    let limited = tokio::time::timeout(Duration::from_secs(30), future);
    limited.await.expect("nothing happened for 30 seconds")
}

pub fn rng(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// Uniform from minus to plus one million.
pub fn random(len: usize) -> Vec<i64> {
    let mut rng = rng(len as u64);
    (0..len)
        .map(|_| rng.random_range(-1_000_000..=1_000_000))
        .collect()
}

/// As `Side` values of the API.
pub fn random_moves(len: usize) -> Vec<i32> {
    let mut rng = rng(!(len as u64));
    (0..len).map(|_| rng.random_range(1..=2)).collect()
}

pub fn side(value: i32) -> Side {
    [Side::Left, Side::Right][value as usize - 1]
}

pub fn raw_part(nums: &[i64]) -> SolveRequest {
    SolveRequest {
        raw_nums: nums
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect(),
        ..Default::default()
    }
}

/// The moves that Solve's runs stand for. The stream's framing is checked on the way.
pub fn line_of(responses: &[SolveResponse]) -> Vec<Side> {
    let count = responses[0].solution.as_ref().unwrap().number_count;
    assert!(
        responses[1..]
            .iter()
            .all(|response| response.solution.is_none())
    );
    let mut line = Vec::new();
    for response in responses {
        assert_eq!(response.first_side == 0, count == 0);
        for (run, &len) in (response.first_side + 1..).zip(&response.run_lengths) {
            let side = side(1 + run % 2);
            assert!(len > 0 && line.last() != Some(&side));
            line.extend(vec![side; len as usize]);
        }
        assert_eq!(line.len() as i64 + response.remaining_move_count, count);
    }
    assert_eq!(line.len() as i64, count);
    line
}

/// The messages of a stream, and how it ended.
pub async fn drain<T>(mut stream: Streaming<T>) -> (Vec<T>, Result<(), Status>) {
    let mut messages = Vec::new();
    loop {
        match soon(stream.message()).await {
            Ok(Some(message)) => messages.push(message),
            end => return (messages, end.map(drop)),
        }
    }
}

/// The messages of a stream that must succeed.
pub async fn collect<T>(response: Result<tonic::Response<Streaming<T>>, Status>) -> Vec<T> {
    let (messages, end) = drain(response.unwrap().into_inner()).await;
    end.unwrap();
    messages
}

/// The reason of an error that the service raised, or "" for any other.
pub fn reason(status: &Status) -> String {
    let info = status
        .get_details_error_info()
        .filter(|info| info.domain == "gameanalyzer");
    info.map(|info| info.reason).unwrap_or_default()
}

#[track_caller]
pub fn assert_error<T>(result: Result<T, Status>, code: Code, expected: &str) -> Status {
    let Err(status) = result else {
        panic!("{expected} was expected, but the call succeeded")
    };
    assert_eq!(
        (status.code(), &*reason(&status)),
        (code, expected),
        "{status:?}"
    );
    status
}

/// So many cents, as a price.
pub fn price(cents: i64) -> String {
    let sign = if cents < 0 { "-" } else { "" };
    format!("{sign}{}.{:02}", cents.abs() / 100, cents.abs() % 100)
}
