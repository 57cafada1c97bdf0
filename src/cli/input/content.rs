//! What the readers give back: games, notes and faults.

use std::ops::Range;

use anyhow::{Result, anyhow};

use crate::game::Decimal;

/// Exact numbers, which take eight bytes each while they are whole and fit.
#[derive(Clone)]
pub(in crate::cli) enum Array {
    Whole(Vec<i64>),
    Exact(Vec<Decimal>),
}

impl Default for Array {
    fn default() -> Self {
        Self::Whole(Vec::new())
    }
}

fn whole(number: Decimal) -> Option<i64> {
    i64::try_from(number.units())
        .ok()
        .filter(|_| number.places() == 0)
}

/// How many things `number` would count.
pub(super) fn as_count(number: Decimal) -> Option<usize> {
    whole(number)?.try_into().ok()
}

impl Array {
    #[inline]
    pub(super) fn push(&mut self, number: Decimal) {
        match (&mut *self, whole(number)) {
            (Self::Whole(nums), Some(number)) => nums.push(number),
            (Self::Whole(_), None) => *self = Self::Exact(self.iter().chain([number]).collect()),
            (Self::Exact(nums), _) => nums.push(number),
        }
    }

    pub(in crate::cli) fn len(&self) -> usize {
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

    pub(super) fn iter(&self) -> impl Iterator<Item = Decimal> {
        (0..).map_while(|index| self.get(index))
    }

    pub(in crate::cli) fn slice(&self, range: Range<usize>) -> Self {
        match self {
            Self::Whole(nums) => Self::Whole(nums[range].to_vec()),
            Self::Exact(nums) => Self::Exact(nums[range].to_vec()),
        }
    }

    /// The numbers as whole ones, in units of the last place that any needs, and that place.
    /// `None` if one does not fit.
    pub(super) fn scaled(self) -> Option<(Vec<i64>, u32)> {
        let nums = match self {
            Self::Whole(nums) => return Some((nums, 0)),
            Self::Exact(nums) => nums,
        };
        let places = nums.iter().map(|number| number.places()).max().unwrap_or(0);
        let scale = |number: Decimal| {
            number
                .units()
                .checked_mul(10i128.pow(places - number.places()))?
                .try_into()
                .ok()
        };
        Some((nums.into_iter().map(scale).collect::<Option<_>>()?, places))
    }
}

#[derive(Default)]
pub(in crate::cli) struct Game {
    pub(in crate::cli) nums: Array,
    pub(in crate::cli) played: Vec<i32>,
}

impl From<Array> for Game {
    fn from(nums: Array) -> Self {
        let played = Vec::new();
        Self { nums, played }
    }
}

/// What a file held. Of several games, one may be bad alone.
#[derive(Default)]
pub(super) struct Content {
    pub(super) games: Vec<Result<Game>>,
    /// Whether the games had counts, which are gone.
    pub(super) counted: bool,
    pub(super) notes: Vec<String>,
}

/// An error that names the line, the text and the cause.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {what}")]
pub(super) struct LineError {
    line: usize,
    pub(super) what: String,
}

pub(super) fn line_error(line: usize, text: &str, cause: &str) -> anyhow::Error {
    let what = format!("{} {cause}", quote(text));
    anyhow!(LineError { line, what })
}

pub(super) fn skipped(line: usize, text: &str) -> String {
    format!(
        "line {line} is skipped as a heading: {}",
        quote(text.trim())
    )
}

/// The start of `text`, fit for a message.
pub(super) fn quote(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(40)];
    format!(
        "{start:?}{}",
        if start.len() < text.len() { "..." } else { "" }
    )
}

/// Tells the lines of places in a text, which must be asked for in order.
pub(super) struct Lines<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    pub(super) fn at(&mut self, offset: usize) -> usize {
        self.line += self.text[self.offset..offset].matches('\n').count();
        self.offset = offset;
        self.line
    }
}
