//! The real binary, through real clients on real sockets.

#[path = "../support/mod.rs"]
mod support;

mod addresses;
mod admission;
mod answers;
mod bad_bytes;
mod compression;
mod connect;
mod connections;
mod deadlines;
mod decimals;
mod errors;
mod every_rpc;
mod eviction;
mod export;
mod framing;
mod handshakes;
mod http1;
mod media_types;
mod mounted;
mod neighbours;
mod observability;
mod plain;
mod play;
mod queueing;
#[cfg(unix)]
mod resources;
#[cfg(unix)]
mod rotation;
mod security;
mod settings;
#[cfg(unix)]
mod shutdown;
mod solve;
mod stalls;
mod standard;
mod timers;
#[cfg(unix)]
mod unix_sockets;
mod variants;
mod web;

use game_analyzer::proto::{PredictRequest, TraceRequest};

use support::raw::framed;

fn predict(nums: &[i64]) -> PredictRequest {
    PredictRequest {
        nums: nums.to_vec(),
        ..Default::default()
    }
}

fn trace(nums: &[i64], batch_size: i32) -> TraceRequest {
    TraceRequest {
        nums: nums.to_vec(),
        batch_size,
        ..Default::default()
    }
}

/// A trace far longer than any flow-control window.
fn long_trace(batch_size: i32) -> TraceRequest {
    trace(&support::random(200_000), batch_size)
}
