//! Time and the server's peak memory, by the size of the game.

use bytes::Bytes;
use game_analyzer::proto::{ExportRequest, Game, ReviewRequest, TraceRequest};

use crate::measure::{median, seconds_of, show};
use crate::requests::predict_request;
use crate::support::raw::{self, Raw};
use crate::support::{Server, random, random_moves, raw_part};

/// Three calls to a new server. Replies are read, but not decoded.
async fn cell(flags: &[&str], path: &str, body: Bytes) -> String {
    let server = Server::start(flags).await;
    let client = Raw::connect(&server.address).await;
    let mut times = Vec::new();
    for _ in 0..3 {
        let call = async {
            raw::discard(client.send(path, &[], body.clone()).await)
                .await
                .unwrap()
        };
        times.push(seconds_of(call).await);
    }
    format!("{}, {:.0} MiB", show(median(times)), server.memory("VmHWM"))
}

/// Raw numbers, in messages of 1 MB.
fn upload(len: usize) -> Bytes {
    let messages: Vec<_> = random(len)
        .chunks(125_000)
        .map(|nums| raw::framed(&raw_part(nums)))
        .collect();
    messages.concat().into()
}

pub async fn run() {
    println!(
        "\n| Numbers | Predict | Trace | Review | Solve | Export |\n|--:|--:|--:|--:|--:|--:|"
    );
    for (name, len) in [
        ("100,000", 100_000),
        ("1 million", 1_000_000),
        ("10 million", 10_000_000),
    ] {
        let trace = TraceRequest {
            nums: random(len),
            batch_size: 1_024,
            ..Default::default()
        };
        let review = ReviewRequest {
            nums: random(len),
            played: random_moves(len),
            batch_size: 1_024,
            ..Default::default()
        };
        let export = ExportRequest {
            games: vec![Game {
                nums: random(len),
                played: Vec::new(),
            }],
            ..Default::default()
        };
        let predict = cell(&[], raw::PREDICT, predict_request(len)).await;
        let trace = cell(&[], raw::TRACE, raw::framed(&trace)).await;
        let review = cell(&[], raw::REVIEW, raw::framed(&review)).await;
        let solve = cell(&[], raw::SOLVE, upload(len)).await;
        let export = cell(&[], raw::EXPORT, raw::framed(&export)).await;
        println!("| {name} | {predict} | {trace} | {review} | {solve} | {export} |");
    }
    let raised = ["--max-numbers=100000000"];
    let predict = cell(&raised, raw::PREDICT, predict_request(100_000_000)).await;
    let solve = cell(&[], raw::SOLVE, upload(100_000_000)).await;
    println!("| 100 million | {predict} | | | {solve} | |");
}
