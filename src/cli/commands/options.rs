//! The options that several commands share.

use clap::Args;

use crate::api::proto;
use crate::cli::{input::Source, remote::Server};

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
    #[arg(long, value_name = "MOVES", value_parser = sides)]
    // Spelled out, or clap would expect one argument for each move.
    pub(super) played: Option<std::vec::Vec<i32>>,
}

fn sides(letters: &str) -> Result<Vec<i32>, String> {
    let letters = letters
        .chars()
        .filter(|letter| !matches!(letter, ' ' | ','));
    let side = |letter: char| match letter.to_ascii_uppercase() {
        'L' => Ok(proto::Side::Left.into()),
        'R' => Ok(proto::Side::Right.into()),
        _ => Err(format!("{letter:?} is neither L nor R")),
    };
    letters.map(side).collect()
}
