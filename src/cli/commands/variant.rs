//! The flags with which `predict` and `trace` play a circle or a greedy player.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::api::proto::{self, Shape, Strategy};

#[derive(Args)]
#[group(id = "variant", conflicts_with = "played")]
pub(super) struct Variant {
    /// The numbers form a circle, and the first move may take any of them
    #[arg(long)]
    circle: bool,
    /// This player always takes the larger end
    #[arg(long, value_name = "PLAYER", ignore_case = true)]
    greedy: Option<Greedy>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Greedy {
    One,
    Two,
    Both,
}

impl Variant {
    pub(super) fn is_given(&self) -> bool {
        self.circle || self.greedy.is_some()
    }

    pub(super) fn request(&self, game: proto::Game) -> Result<proto::TraceVariantRequest> {
        ensure!(
            game.played.is_empty(),
            "the game has played moves, but --circle and --greedy play from the start"
        );
        let strategy =
            |player| match self.greedy == Some(player) || self.greedy == Some(Greedy::Both) {
                true => Strategy::Greedy.into(),
                false => Strategy::Best.into(),
            };
        Ok(proto::TraceVariantRequest {
            nums: game.nums,
            shape: if self.circle {
                Shape::Circle
            } else {
                Shape::Row
            }
            .into(),
            player_one: strategy(Greedy::One),
            player_two: strategy(Greedy::Two),
            ..Default::default()
        })
    }

    /// How the result's sentence starts.
    pub(super) fn words(&self) -> String {
        let play = match self.greedy {
            None => "optimal play",
            Some(Greedy::One) => "player one greedy and player two at its best",
            Some(Greedy::Two) => "player one at its best and player two greedy",
            Some(Greedy::Both) => "both players greedy",
        };
        let opening = if self.circle {
            "In a circle, with"
        } else {
            "With"
        };
        format!("{opening} {play},")
    }
}
