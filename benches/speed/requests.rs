//! The requests that several parts of the benchmark send.

use bytes::Bytes;
use game_analyzer::proto::{
    BatchPredictRequest, Content, ExportRequest, Game, PredictRequest, TraceDecimalRequest,
    TraceRequest,
};
use rand::RngExt;

use crate::support::{price, random, raw, raw_part, rng};

pub const MOVES: usize = 1_000_000;
pub const ROWS: usize = 10_000_000;

pub fn trace_request(batch_size: i32) -> TraceRequest {
    TraceRequest {
        nums: random(MOVES),
        batch_size,
        ..Default::default()
    }
}

/// The numbers of [`trace_request`], taken as cents.
pub fn prices_request(len: usize) -> TraceDecimalRequest {
    TraceDecimalRequest {
        nums: random(len).into_iter().map(price).collect(),
        batch_size: 1_024,
        ..Default::default()
    }
}

pub fn predict_request(len: usize) -> Bytes {
    raw::framed(&PredictRequest {
        nums: random(len),
        ..Default::default()
    })
}

pub fn export_request(len: usize) -> ExportRequest {
    let (nums, played) = (random(len), Vec::new());
    ExportRequest {
        games: vec![Game { nums, played }],
        ..Default::default()
    }
}

/// The same 10,000 games of 8 to 16 numbers, for each RPC that gives their results.
pub fn small_games() -> (BatchPredictRequest, ExportRequest) {
    let (mut rng, nums) = (rng(1), random(16 * 10_000));
    let games = Vec::from_iter(nums.chunks(16).map(|nums| Game {
        nums: nums[..rng.random_range(8..=16)].to_vec(),
        played: Vec::new(),
    }));
    let export = ExportRequest {
        games: games.clone(),
        content: Content::Result.into(),
        skip_rows: 0,
        first_game: 0,
    };
    (BatchPredictRequest { games }, export)
}

/// Solve's messages: raw numbers, 1 MB at a time.
pub fn upload(len: usize) -> Vec<Bytes> {
    let part = |nums: &[i64]| raw::framed(&raw_part(nums));
    random(len).chunks(125_000).map(part).collect()
}
