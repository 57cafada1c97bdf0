//! Time and the server's peak memory, for each RPC at three sizes.

use bytes::Bytes;
use game_analyzer::proto::{
    BatchPredictRequest, ChooseMoveRequest, DealRequest, Difficulty, ExplainRequest, Game,
    ReviewRequest, Shape, TraceRequest, TraceVariantRequest,
};

use crate::measure::{median, seconds_of, show};
use crate::requests::{export_request, predict_request, prices_request, upload};
use crate::support::http::path_of;
use crate::support::raw::{self, Raw, framed};
use crate::support::{Server, random, random_moves};

/// An RPC, its three sizes, and its request of a size.
type Row = (&'static str, [usize; 3], fn(usize) -> Bytes);

const LONG: [usize; 3] = [100_000, 1_000_000, 10_000_000];
const ROWS: [Row; 11] = [
    ("Predict", LONG, predict_request),
    ("BatchPredict", LONG, |len| {
        let game = |nums: &[i64]| Game {
            nums: nums.to_vec(),
            played: Vec::new(),
        };
        let games = random(len).chunks(1_000).map(game).collect();
        framed(&BatchPredictRequest { games })
    }),
    ("ChooseMove", LONG, |len| {
        framed(&ChooseMoveRequest {
            nums: random(len),
            ..Default::default()
        })
    }),
    ("Trace", LONG, |len| {
        framed(&TraceRequest {
            nums: random(len),
            batch_size: 1_024,
            ..Default::default()
        })
    }),
    ("TraceDecimal", LONG, |len| framed(&prices_request(len))),
    ("TraceVariant", LONG, |len| {
        framed(&TraceVariantRequest {
            nums: random(len),
            shape: Shape::Circle.into(),
            batch_size: 1_024,
            ..Default::default()
        })
    }),
    ("Review", LONG, |len| {
        framed(&ReviewRequest {
            nums: random(len),
            played: random_moves(len),
            batch_size: 1_024,
            ..Default::default()
        })
    }),
    ("Export", LONG, |len| framed(&export_request(len))),
    ("Solve", [1_000_000, 10_000_000, 100_000_000], |len| {
        upload(len).concat().into()
    }),
    ("Explain", [5, 50, 500], |len| {
        framed(&ExplainRequest { nums: random(len) })
    }),
    // Its lengths span less than a factor of ten.
    ("Deal", [8, 24, 64], |len| {
        framed(&DealRequest {
            length: len as i32,
            difficulty: Difficulty::Hard.into(),
            ..Default::default()
        })
    }),
];

/// Five calls to a new server. Replies are read, but not decoded.
async fn cell(method: &str, body: Bytes) -> String {
    let server = Server::start(&[]).await;
    let (client, path) = (Raw::connect(&server.address).await, path_of(method));
    let mut times = Vec::new();
    for _ in 0..5 {
        let call = async {
            raw::discard(client.send(&path, &[], body.clone()).await)
                .await
                .unwrap()
        };
        times.push(seconds_of(call).await);
    }
    format!("{}, {:.0} MiB", show(median(times)), server.memory("VmHWM"))
}

pub async fn run() {
    println!("\n| RPC | Numbers | Small | Medium | Large |\n|---|---|--:|--:|--:|");
    for (method, sizes, request) in ROWS {
        let names = sizes.map(|len| match len {
            1_000_000.. => format!("{}M", len / 1_000_000),
            1_000.. => format!("{}k", len / 1_000),
            _ => len.to_string(),
        });
        print!("| {method} | {} |", names.join(", "));
        for len in sizes {
            print!(" {} |", cell(method, request(len)).await);
        }
        println!();
    }
}
