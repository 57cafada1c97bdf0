//! The ways in which one caller takes all that it can. Each goes on until it is dropped.

use game_analyzer::proto::{Algorithm, PredictRequest};
use tokio::task::JoinSet;

use crate::support::raw::{self, Raw};
use crate::support::{random, reason, uploads::Uploads};

/// Declares 16 uploads of `len` bytes and 100 smaller ones, and sends two bytes a second of each.
pub async fn trickle(client: &Raw, len: usize) -> Uploads {
    let mut uploads = Uploads::default();
    for (count, len) in [(16, len), (50, len / 64), (30, len / 512), (20, 1_000)] {
        for _ in 0..count {
            uploads.add(client, &[], len, 1).await;
        }
    }
    uploads
}

/// Keeps 16 calls of the slow algorithms in flight.
pub fn slow_algorithms(client: &Raw) -> JoinSet<()> {
    let mut loops = JoinSet::new();
    for (algorithm, len) in [(Algorithm::Minimax, 24), (Algorithm::RollingRow, 20_000)].repeat(8) {
        let client = client.clone();
        let body = raw::framed(&PredictRequest {
            nums: random(len),
            algorithm: algorithm.into(),
            ..Default::default()
        });
        loops.spawn(async move {
            loop {
                if let Err(status) = client.call(raw::PREDICT, &[], body.clone()).await {
                    assert_eq!(reason(&status), "OVERLOADED");
                }
            }
        });
    }
    loops
}
