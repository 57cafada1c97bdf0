//! An hour of every RPC in every protocol, with random cancellations and a noisy caller. Every answer is checked.
//!
//! One server lasts the hour, so that a leak shows. A second is restarted every other minute, and the five client
//! packages call that one.

mod cases;
mod protocols;

use std::collections::BTreeMap;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use game_analyzer::proto;
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use self::cases::Case;
use self::protocols::{Exchange, Protocol};
use crate::noise;
use crate::support::http::{Http, VERSIONS};
use crate::support::raw::{self, Raw};
use crate::support::{BINARY, Server, random, rng};

const BUDGET: &str = "--memory-budget=128MiB";
const CLIENTS: u64 = 8;
const MAX_GROWTH_MIB: f64 = 16.0;
const HANG: Duration = Duration::from_secs(60);
/// The numbers of a game, and the moves in each of its responses.
const SIZES: [(usize, i32); 8] = [
    (1, 1),
    (3, 1),
    (20, 1),
    (500, 7),
    (5_000, 1),
    (50_000, 100),
    (200_000, 2_000),
    (1_000_000, 0),
];

/// Calls until `end`, and returns how each call ended. Only a server that `restarts` may break a call off.
async fn work(
    address: String,
    restarts: bool,
    cases: Arc<[Vec<Case>]>,
    mut rng: StdRng,
    end: Instant,
) -> Vec<String> {
    let mut outcomes = Vec::new();
    while Instant::now() < end {
        let socket = match TcpStream::connect(&address).await {
            Ok(socket) => socket,
            Err(_) if restarts => {
                sleep(Duration::from_millis(100)).await;
                continue;
            }
            Err(error) => panic!("{error}"),
        };
        socket.set_nodelay(true).unwrap();
        let version = *VERSIONS.choose(&mut rng).unwrap();
        let mut connection = Http::over(socket, version).await;
        while Instant::now() < end {
            // The longer a game, the rarer.
            let size = rng
                .random_range(0..cases.len())
                .min(rng.random_range(0..cases.len()));
            let exchange = Exchange {
                case: cases[size].choose(&mut rng).unwrap(),
                protocol: *Protocol::ALL.choose(&mut rng).unwrap(),
                encoding: ["gzip", "zstd"]
                    .get(rng.random_range(0..6))
                    .unwrap_or(&"identity"),
                is_chunked: rng.random_bool(0.2),
            };
            if !exchange.protocol.carries(exchange.case, version) {
                continue;
            }
            let cancels = rng.random_bool(0.3);
            let patience = if cancels {
                Duration::from_millis(rng.random_range(0..50))
            } else {
                HANG
            };
            let outcome = timeout(patience, exchange.run(&mut connection)).await;
            let call = (exchange.case.method, exchange.protocol, version);
            outcomes.push(match &outcome {
                Ok(Ok(true)) => format!("correct by {:?}", exchange.protocol),
                Ok(Ok(false)) if restarts => "refused by the restarting server".to_owned(),
                Ok(Ok(false)) => "refused".to_owned(),
                Ok(Err(_)) if restarts => "broken by a restart".to_owned(),
                Ok(Err(error)) => panic!("{call:?}: {error:?}"),
                Err(_) if cancels => "cancelled".to_owned(),
                Err(_) => panic!("{call:?} hung"),
            });
            // HTTP/2 goes on after a cancelled call, and HTTP/1.1 cannot.
            if !matches!(
                (outcome, &connection),
                (Ok(Ok(true)), _) | (Err(_), Http::Two(_))
            ) {
                break;
            }
        }
    }
    outcomes
}

/// They call until their input is closed, and exit at a wrong answer or an error.
async fn start_packages(address: &str) -> Child {
    let mut child = Command::new("target/ci/venv/bin/python")
        .args(["-B", "tests/integration/client_suite/soak.py", address])
        .env("PYTHONPATH", "tests/integration")
        .env("GAME_ANALYZER_BIN", BINARY)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .expect(".ci/run must have built the client packages");
    let greeting = BufReader::new(child.stdout.as_mut().unwrap())
        .lines()
        .next_line()
        .await;
    assert_eq!(greeting.unwrap().unwrap(), "ready");
    child
}

/// Killed and drained in turn.
async fn restart(server: &mut Server, count: u64) {
    server.signal(["KILL", "TERM"][count as usize % 2]).await;
    server.exit().await;
    sleep(Duration::from_secs(count % 5)).await;
    *server = Server::start(&[BUDGET, "--listen", &server.address]).await;
}

/// Each minute in another way.
async fn make_noise(client: Raw, minute: u64) {
    let unread = raw::framed(&proto::TraceRequest {
        nums: random(100_000),
        ..Default::default()
    });
    match minute % 3 {
        0 => loop {
            let _uploads = noise::trickle(&client, 8_000_000).await;
            tokio::time::sleep(Duration::from_secs(10)).await;
        },
        1 => _ = noise::slow_algorithms(&client).join_all().await,
        _ => loop {
            let mut responses = Vec::new();
            for _ in 0..100 {
                responses.push(client.send(raw::TRACE, &[], unread.clone()).await);
            }
            tokio::time::sleep(Duration::from_secs(10)).await;
        },
    }
}

pub async fn run() {
    let minutes = std::env::var("SOAK_MINUTES").map_or(60, |it| it.parse().unwrap());
    let (steady, mut restarting) = (
        Server::start(&[BUDGET]).await,
        Server::start(&[BUDGET]).await,
    );
    let cases: Arc<[_]> = SIZES
        .map(|(len, batch_size)| cases::all(len, batch_size))
        .into();
    let mut packages = start_packages(&restarting.address).await;
    let (mut outcomes, mut resting) = (BTreeMap::new(), Vec::new());
    for minute in 0..minutes {
        let end = Instant::now() + Duration::from_secs(58);
        let noisy = tokio::spawn(make_noise(Raw::connect(&steady.address).await, minute));
        let mut workers = JoinSet::new();
        for client in 0..CLIENTS {
            let restarts = client < 2;
            let address = if restarts { &restarting } else { &steady }.address.clone();
            workers.spawn(work(
                address,
                restarts,
                Arc::clone(&cases),
                rng(minute * CLIENTS + client),
                end,
            ));
        }
        if minute % 2 == 0 {
            sleep(Duration::from_secs(20)).await;
            restart(&mut restarting, minute / 2).await;
        }
        for outcome in workers.join_all().await.into_iter().flatten() {
            *outcomes.entry(outcome).or_insert(0) += 1;
        }
        assert!(!noisy.is_finished() && packages.try_wait().unwrap().is_none());
        noisy.abort();
        steady.idle().await;
        // Freed memory goes back to the system within a second.
        sleep(Duration::from_secs(2)).await;
        resting.push(steady.memory("VmRSS").round());
        println!("minute {}: {} MiB", minute + 1, resting[resting.len() - 1]);
    }
    let packages = packages.wait_with_output().await.unwrap();
    println!(
        "{outcomes:#?}\n{}{} evictions; peak {:.0} MiB",
        String::from_utf8_lossy(&packages.stdout),
        steady.metric(&["evictions_total"]).await,
        steady.memory("VmHWM")
    );
    assert!(packages.status.success());
    assert!(resting.iter().all(|&mib| mib < resting[0] + MAX_GROWTH_MIB));
}
