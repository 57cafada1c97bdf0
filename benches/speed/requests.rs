//! The requests that several parts of the benchmark send.

use bytes::Bytes;
use game_analyzer::proto::{ExportRequest, Game, PredictRequest, TraceRequest};

use crate::support::{random, raw, raw_part};

pub const MOVES: usize = 1_000_000;
pub const ROWS: usize = 10_000_000;

pub fn trace_request(batch_size: i32) -> TraceRequest {
    TraceRequest {
        nums: random(MOVES),
        batch_size,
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

/// Solve's messages: raw numbers, 1 MB at a time.
pub fn upload(len: usize) -> Vec<Bytes> {
    let part = |nums: &[i64]| raw::framed(&raw_part(nums));
    random(len).chunks(125_000).map(part).collect()
}
