//! Short work beside 50 callers of long work, on default settings.

use std::time::{Duration, Instant};

use game_analyzer::proto::{PredictRequest, Shape, Strategy, TraceVariantRequest};
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{Server, random, reason};

const CALLERS: usize = 50;
const LONGEST: Duration = Duration::from_secs(3);

pub async fn run() {
    let predict = raw::framed(&PredictRequest {
        nums: random(1_000_000),
        ..Default::default()
    });
    // The first kind queues for memory, and the second for compute.
    for (len, player_two) in [(10_000_000, Strategy::Best), (20_000, Strategy::Greedy)] {
        let (server, mut variants) = (Server::start(&[]).await, JoinSet::new());
        let variant = raw::framed(&TraceVariantRequest {
            nums: random(len),
            shape: Shape::Circle.into(),
            player_two: player_two.into(),
            outcome_only: true,
            ..Default::default()
        });
        for _ in 0..CALLERS {
            let client = Raw::connect(&server.address).await;
            let response = client.send(raw::TRACE_VARIANT, &[], variant.clone());
            variants.spawn(raw::discard(response.await));
        }
        let (client, start) = (Raw::connect(&server.address).await, Instant::now());
        let (mut slowest, mut served) = (Duration::ZERO, 0);
        while !variants.is_empty() {
            let start = Instant::now();
            let result = client.call(raw::PREDICT, &[], predict.clone()).await;
            slowest = slowest.max(start.elapsed());
            assert!(
                result.is_ok() && slowest < LONGEST,
                "a Predict took {slowest:?}"
            );
            while let Some(result) = variants.try_join_next() {
                match result.unwrap() {
                    Ok(_) => served += 1,
                    Err(status) => assert_eq!(reason(&status), "OVERLOADED"),
                }
            }
        }
        println!(
            "Beside circles of {len}, of which {served} were served in {:.1?}, the slowest Predict took {slowest:.1?}",
            start.elapsed()
        );
        assert!(served >= CALLERS / 2);
    }
}
