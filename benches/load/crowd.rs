//! More clients than a budget of 512 MiB has room for.

use std::time::{Duration, Instant};

use bytes::Bytes;
use game_analyzer::proto::{PredictRequest, ReviewRequest};
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random, random_moves, reason};

const MIN_GOODPUT: f64 = 0.9;

pub async fn run() {
    let server = Server::start(&["--memory-budget=512MiB"]).await;
    let predict = raw::framed(&PredictRequest {
        nums: random(10_000_000),
        ..Default::default()
    });
    let review = raw::framed(&ReviewRequest {
        nums: random(2_000_000),
        played: random_moves(2_000_000),
        batch_size: 1_024,
        ..Default::default()
    });

    let burst = loop_calls(&server, raw::PREDICT, &predict, 16, 0).await;
    println!("16 Predicts at once: {burst:.2?}");
    assert_eq!(burst.refused, 0);

    for (name, path, body, clients) in [
        ("Predicts", raw::PREDICT, predict, 64),
        ("Reviews", raw::REVIEW, review, 48),
    ] {
        let alone = loop_calls(&server, path, &body, 1, 4).await;
        let crowd = loop_calls(&server, path, &body, clients, 8).await;
        let goodput = crowd.rate() / alone.rate();
        println!("{clients} clients of {name}: {goodput:.2}× the goodput of one; {crowd:.2?}");
        assert!(goodput >= MIN_GOODPUT && crowd.fewest > 0);
    }
    println!("Peak {:.0} MiB", server.memory("VmHWM"));
    assert!(server.memory("VmHWM") < 1.25 * 512.0);
}

#[derive(Debug)]
struct Tally {
    answered: usize,
    /// Of any one client.
    fewest: usize,
    refused: usize,
    time: Duration,
}

impl Tally {
    fn rate(&self) -> f64 {
        self.answered as f64 / self.time.as_secs_f64()
    }
}

/// Each client calls at least once, starts new calls for so many seconds, and retries at once.
async fn loop_calls(
    server: &Server,
    path: &'static str,
    body: &Bytes,
    clients: usize,
    seconds: u64,
) -> Tally {
    let (start, mut tasks) = (Instant::now(), JoinSet::new());
    for _ in 0..clients {
        let (client, body) = (Raw::connect(&server.address).await, body.clone());
        tasks.spawn(async move {
            let (mut answered, mut refused) = (0, 0);
            while answered + refused == 0 || start.elapsed().as_secs() < seconds {
                match raw::discard(client.send(path, &[], body.clone()).await).await {
                    Ok(_) => answered += 1,
                    Err(status) if reason(&status) == "OVERLOADED" => refused += 1,
                    Err(status) => panic!("{status:?}"),
                }
            }
            (answered, refused)
        });
    }
    let (answered, refused): (Vec<usize>, Vec<usize>) = tasks.join_all().await.into_iter().unzip();
    Tally {
        answered: answered.iter().sum(),
        fewest: answered.into_iter().min().unwrap(),
        refused: refused.iter().sum(),
        time: start.elapsed(),
    }
}
