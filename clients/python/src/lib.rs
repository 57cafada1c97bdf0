//! `gameanalyzer._native`: all that touches each number or move.
//!
//! It turns arrays into requests and responses into results, for a server as for this
//! process, where a [`Reply`](reply::Reply) stands in for the server. `_native.pyi` has its types.

mod error;
mod games;
mod input;
mod reply;
mod request;
mod results;
mod table;
mod threads;
mod upload;
mod work;

use game_analyzer::embed::memory;

#[global_allocator]
static ALLOCATOR: memory::Allocator = memory::ALLOCATOR;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        games::Games,
        reply::Reply,
        request::{encode_game, encode_trace, spell},
        results::{decode, predict_short},
        table::Table,
        upload::Upload,
    };
}
