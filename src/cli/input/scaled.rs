//! A game in whole 64-bit numbers, as every RPC but Solve takes it.

use anyhow::{Context, Result};

use super::content::Game;
use crate::{api::proto, game::Total};

pub(in crate::cli) struct Scaled {
    pub(in crate::cli) game: proto::Game,
    /// Every figure of the game has so many digits that belong after a point.
    pub(in crate::cli) places: u32,
}

impl Scaled {
    pub(in crate::cli) fn new(Game { nums, played }: Game) -> Result<Self> {
        let fitting = nums
            .scaled()
            .filter(|(nums, _)| Total::of(nums).narrow_sum().is_ok());
        let (nums, places) = fitting.context(
            "the sum of the absolute values, written without a point, does not fit in a 64-bit integer; `game-analyzer solve` takes such a game (SCORE_OVERFLOW)",
        )?;
        let game = proto::Game { nums, played };
        Ok(Self { game, places })
    }
}
