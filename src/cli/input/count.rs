//! A first number that may be the count of the others.

use anyhow::{Result, ensure};

use super::content::{Game, as_count};
use super::plain::Reading;
use crate::game::Decimal;

/// What the user has said of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FirstNumber {
    Unknown,
    Count,
    Value,
}

impl FirstNumber {
    pub(super) fn reading(self) -> Reading {
        match self {
            Self::Unknown | Self::Count => Reading::AsItLooks,
            Self::Value => Reading::OneList,
        }
    }

    /// Fails if `first` should count the `rest` and does not. Gives a note if it might.
    pub(super) fn check(self, first: Decimal, rest: usize) -> Result<Option<String>> {
        let counts = as_count(first) == Some(rest);
        ensure!(
            counts || self != Self::Count,
            "the first number is {first}, but {rest} follow it"
        );
        let is_doubtful = counts && rest > 0 && self == Self::Unknown;
        Ok(is_doubtful.then(|| {
            format!("the first number, {first}, is kept; if it is a count, --drop-count drops it")
        }))
    }

    /// Checks a game's first number, and drops it if it is a count.
    pub(super) fn settle(self, mut game: Game) -> Result<(Game, Option<String>)> {
        let Some(first) = game.nums.get(0) else {
            return Ok((game, None));
        };
        let note = self.check(first, game.nums.len() - 1)?;
        if self == Self::Count {
            game.nums = game.nums.slice(1..game.nums.len());
        }
        Ok((game, note))
    }
}
