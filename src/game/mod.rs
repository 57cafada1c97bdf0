//! The rules: players, sides, positions and moves.

mod decimal;
#[cfg(feature = "_embed")]
mod decimal_position;
#[cfg(feature = "_embed")]
mod fixed_point;
mod position;
mod total;

use std::ops::RangeInclusive;

pub use decimal::Decimal;
#[cfg(feature = "_embed")]
pub(crate) use decimal_position::{DecimalMove, DecimalPosition};
#[cfg(feature = "_embed")]
pub use fixed_point::FixedPoint;
pub use position::Position;
pub(crate) use total::Total;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Player {
    /// Moves first, and wins a tie.
    One,
    /// Moves second.
    Two,
}

impl Player {
    /// Who is to move after so many moves.
    #[inline]
    pub(crate) fn at(ply: usize) -> Self {
        if ply.is_multiple_of(2) {
            Self::One
        } else {
            Self::Two
        }
    }

    /// The winner of a game that ends with this margin.
    pub(crate) fn winning(margin: impl Into<i128>) -> Self {
        if margin.into() >= 0 {
            Self::One
        } else {
            Self::Two
        }
    }

    /// Turns this player's lead into a margin, and a margin into this player's lead.
    pub(crate) fn signed(self, points: i64) -> i64 {
        match self {
            Self::One => points,
            Self::Two => -points,
        }
    }
}

/// An end of what is left of the array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The first number left.
    Left,
    /// The last number left.
    Right,
}

/// The points of both players.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scores {
    /// Player one's points.
    pub one: i64,
    /// Player two's points.
    pub two: i64,
}

impl Scores {
    /// Player one's points minus player two's.
    pub fn margin(self) -> i64 {
        self.one - self.two
    }

    /// Who wins if these are the final scores. A tie goes to player one.
    pub fn winner(self) -> Player {
        Player::winning(self.margin())
    }
}

/// A move that has been made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Move {
    /// 1 for the first move of the game.
    pub ply: usize,
    /// Who moved.
    pub player: Player,
    /// The end that the number was taken from.
    pub side: Side,
    /// Where the number stood in the whole array, from 0.
    pub index: usize,
    /// The number taken.
    pub value: i64,
    /// The scores after this move.
    pub scores: Scores,
}

/// Why a game cannot be analyzed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The absolute values sum to more than `i64::MAX`.
    #[error("the absolute values of the numbers sum to more than {}", i64::MAX)]
    ScoreOverflow,
    /// There are more moves than numbers to take.
    #[error("more moves were played ({moves}) than there are numbers ({numbers})")]
    TooManyMoves {
        /// How many moves were given.
        moves: usize,
        /// How many numbers there were to take.
        numbers: usize,
    },
    /// The game is too long for a method that is slower than linear.
    #[error("{method} takes at most {limit} numbers, not {numbers}")]
    TooLargeForAlgorithm {
        /// The name of the method, for people.
        method: &'static str,
        /// How many numbers are left.
        numbers: usize,
        /// How many the method takes.
        limit: usize,
    },
    /// A text is no [`Decimal`].
    #[error("the text {cause}")]
    InvalidDecimal {
        /// What is wrong with it, for people.
        cause: &'static str,
    },
    /// The absolute values, all written with the most decimal places that any
    /// of them needs and without the point, sum to 10^38 or more.
    #[error(
        "the absolute values of the numbers, counted in the last decimal place that any of them needs, sum to 10^38 or more"
    )]
    DecimalOverflow,
    /// A setting of [`deal`](crate::deal) is out of its range.
    #[error("{name} is {value}, but must be from {} to {}", range.start(), range.end())]
    InvalidDeal {
        /// Which setting.
        name: &'static str,
        /// What it was.
        value: i32,
        /// What it may be.
        range: RangeInclusive<i32>,
    },
}

impl Error {
    /// Fails if `method` does not take so many numbers.
    pub(crate) fn check_length(
        method: &'static str,
        limit: usize,
        numbers: usize,
    ) -> Result<(), Self> {
        if numbers > limit {
            return Err(Self::TooLargeForAlgorithm {
                method,
                numbers,
                limit,
            });
        }
        Ok(())
    }

    /// Fails unless there is a number for every move.
    pub(crate) fn check_moves(moves: usize, numbers: usize) -> Result<(), Self> {
        if moves > numbers {
            return Err(Self::TooManyMoves { moves, numbers });
        }
        Ok(())
    }
}
