//! `game-analyzer deal`.

use std::hash::{BuildHasher, RandomState};

use clap::{Args, ValueEnum};

use crate::api::proto;
use crate::cli::{backend::Backend, print::Output, remote::Server, report::tell};
use crate::rpc::deal::{DEFAULT_LENGTH, DEFAULT_MAX_VALUE};

#[derive(Args)]
pub(super) struct Deal {
    /// How many numbers, from 8 to 64
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LENGTH)]
    length: i32,
    /// The numbers run from 1 to this, which is from 9 to 1000000
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_VALUE)]
    max_value: i32,
    /// How far ahead player one must look
    #[arg(long, default_value = "medium", ignore_case = true)]
    difficulty: Difficulty,
    /// The same seed and settings always give the same puzzle [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print proto3 JSON, with the solution
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

#[derive(Clone, Copy, ValueEnum)]
enum Difficulty {
    /// Always taking the larger end wins
    Easy = proto::Difficulty::Easy as isize,
    /// That loses, but looking three moves ahead wins
    Medium = proto::Difficulty::Medium as isize,
    /// Both lose
    Hard = proto::Difficulty::Hard as isize,
}

impl Deal {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
        let response = Backend::new(&self.server)?.deal(proto::DealRequest {
            length: self.length,
            max_value: self.max_value,
            difficulty: self.difficulty as i32,
            seed,
        })?;
        if self.seed.is_none() {
            tell("note", &format!("--seed {seed} deals this puzzle again"));
        }
        Output::with(|out| match self.json {
            true => out.json(&response),
            // In brackets, so that no reader takes the first number for a count.
            false => out.line(format_args!("{:?}", response.nums)),
        })
    }
}
