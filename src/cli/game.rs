//! A game as the command line holds it: exact numbers, and the moves made so far.

use std::ops::Range;

use anyhow::Result;

use crate::api::proto::{self, Side};
use crate::game::{Decimal, FixedPoint, Total};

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

/// A game in whole 64-bit numbers, as most RPCs take it.
#[derive(Clone)]
pub(super) struct Scaled {
    pub(super) game: proto::Game,
    /// Every figure of the game has so many digits that belong after a point.
    pub(super) places: u32,
}

/// A game whose sums pass 64 bits.
#[derive(Debug, thiserror::Error)]
#[error(
    "the sum of the absolute values, written without a point, does not fit in a 64-bit integer{}; `game-analyzer solve` and a plain `trace` take such a game (SCORE_OVERFLOW)",
    nums.finest().map_or(String::new(), |(_, it)| format!(", since {it} needs {} after the point; --round PLACES shortens it", it.places()))
)]
pub(super) struct Wide {
    pub(super) nums: FixedPoint,
    pub(super) played: Vec<i32>,
}

impl Scaled {
    pub(super) fn new(Game { nums, played }: Game) -> Result<Self, Box<Wide>> {
        let nums: FixedPoint = match nums {
            Array::Whole(nums) if Total::of(&nums).narrow_sum().is_ok() => {
                let (game, places) = (proto::Game { nums, played }, 0);
                return Ok(Self { game, places });
            }
            Array::Whole(nums) => nums.into_iter().map(Decimal::from).collect(),
            Array::Exact(nums) => nums.into_iter().collect(),
        };
        match (nums.narrow().map(Vec::from_iter), nums.places()) {
            (Some(nums), places) => {
                let game = proto::Game { nums, played };
                Ok(Self { game, places })
            }
            (None, _) => Err(Box::new(Wide { nums, played })),
        }
    }

    /// The same game, for what takes any numbers.
    pub(super) fn widen(self) -> Wide {
        let number = |units: i64| Decimal::new(units.into(), self.places);
        let nums = self.game.nums.into_iter().map(number).collect();
        let played = self.game.played;
        Wide { nums, played }
    }
}
