//! A game as the command line holds it: exact numbers, and the moves made so far.

use std::ops::Range;

use anyhow::{Context, Result};

use crate::api::proto::{self, Side};
use crate::game::{Decimal, Total};

/// Of several games, one may be bad alone.
pub(super) type Games = Vec<Result<Game>>;

#[derive(Debug)]
pub(super) struct Game {
    pub(super) nums: Array,
    pub(super) played: Vec<i32>,
}

impl From<Array> for Game {
    fn from(nums: Array) -> Self {
        let played = Vec::new();
        Self { nums, played }
    }
}

/// A game that may be too long to keep.
pub(super) enum Long {
    Whole(Game),
    Stream(super::Stream<'static, Array>),
}

impl From<Game> for Long {
    fn from(game: Game) -> Self {
        Self::Whole(game)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the move {0:?} is neither L nor R")]
pub(super) struct NoMove(char);

/// Letters, as in `LRRL`, or a list of the API's names. Within brackets, its numbers too.
pub(super) fn parse_moves(text: &str) -> Result<Vec<i32>, NoMove> {
    let (text, mut moves) = (text.to_ascii_uppercase(), Vec::new());
    for word in text.split(|c: char| c.is_whitespace() || ",;[]\"'".contains(c)) {
        let letters = match (word, text.starts_with('[')) {
            ("SIDE_LEFT" | "LEFT", _) | ("1", true) => "L",
            ("SIDE_RIGHT" | "RIGHT", _) | ("2", true) => "R",
            _ => word,
        };
        for letter in letters.chars() {
            moves.push(match letter {
                'L' => Side::Left.into(),
                'R' => Side::Right.into(),
                _ => return Err(NoMove(letter)),
            });
        }
    }
    Ok(moves)
}

/// Exact numbers, which take eight bytes each while they are whole and fit.
#[derive(Clone, Debug)]
pub(super) enum Array {
    Whole(Vec<i64>),
    Exact(Vec<Decimal>),
}

impl Default for Array {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

impl Array {
    pub(super) fn push(&mut self, number: Decimal) {
        match (&mut *self, number.whole()) {
            (Self::Whole(nums), Some(number)) => nums.push(number),
            (Self::Whole(nums), None) => {
                *self = Self::Exact(nums.iter().map(|&it| it.into()).chain([number]).collect());
            }
            (Self::Exact(nums), _) => nums.push(number),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Whole(nums) => nums.len(),
            Self::Exact(nums) => nums.len(),
        }
    }

    pub(super) fn get(&self, index: usize) -> Option<Decimal> {
        match self {
            Self::Whole(nums) => nums.get(index).map(|&number| number.into()),
            Self::Exact(nums) => nums.get(index).copied(),
        }
    }

    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Whole(nums) => Self::Whole(nums[range].to_vec()),
            Self::Exact(nums) => Self::Exact(nums[range].to_vec()),
        }
    }
}

/// A game in whole 64-bit numbers, as every RPC but Solve takes it.
pub(super) struct Scaled {
    pub(super) game: proto::Game,
    /// Every figure of the game has so many digits that belong after a point.
    pub(super) places: u32,
}

impl Scaled {
    pub(super) fn new(Game { nums, played }: Game) -> Result<Self> {
        let (nums, finest) = match nums {
            Array::Whole(nums) => (Some(nums), Decimal::default()),
            Array::Exact(nums) => {
                let finest = nums.iter().rev().max_by_key(|number| number.places());
                let finest = finest.copied().unwrap_or_default();
                let scale = |number: Decimal| {
                    let factor = 10i128.pow(finest.places() - number.places());
                    number.units().checked_mul(factor)?.try_into().ok()
                };
                (nums.into_iter().map(scale).collect(), finest)
            }
        };
        let places = finest.places();
        let nums = nums.filter(|nums| Total::of(nums).narrow_sum().is_ok());
        let nums = nums.with_context(|| {
            let cause = match places {
                0 => String::new(),
                _ => format!(", since {finest} needs {places} after the point; --round PLACES shortens it"),
            };
            format!("the sum of the absolute values, written without a point, does not fit in a 64-bit integer{cause}; `game-analyzer solve` takes such a game (SCORE_OVERFLOW)")
        })?;
        let game = proto::Game { nums, played };
        Ok(Self { game, places })
    }
}
