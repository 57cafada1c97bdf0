//! The options that several commands share.

use clap::Args;

use crate::cli::{game::parse_moves, input::Source, remote::Server};

#[derive(Args)]
pub(super) struct Common {
    #[command(flatten)]
    pub(super) source: Source,
    /// Print proto3 JSON; for streams, one move to a line
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    pub(super) server: Server,
}

#[derive(Args)]
pub(super) struct Played {
    /// The moves made so far, such as LRRL
    #[arg(long, value_name = "MOVES", value_parser = parse_moves)]
    // Spelled out, or clap would expect one argument for each move.
    pub(super) played: Option<std::vec::Vec<i32>>,
}
