//! The requests that several parts of the benchmark send.

use bytes::Bytes;
use game_analyzer::proto::{PredictRequest, TraceRequest};

use crate::support::{random, raw};

pub const MOVES: usize = 1_000_000;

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
