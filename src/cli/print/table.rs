//! The table of moves.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

use super::figures::Places;
use super::words::{player, side};
use crate::api::proto::{self, Grade, Stakes};
use crate::game::DecimalMove;

const MISTAKE: Style = AnsiColor::Yellow.on_default();
const ONLY_WIN: Style = AnsiColor::Green.on_default();
const BLUNDER: Style = AnsiColor::Red.on_default().bold();

/// Column widths. They follow from the array, so rows can be printed as they come.
pub(in crate::cli) struct MoveTable {
    count: usize,
    value: usize,
    score: usize,
    places: Places,
    evaluated: bool,
}

impl MoveTable {
    pub(in crate::cli) fn new(
        nums: &[impl Copy + Into<i128>],
        places: Places,
        evaluated: bool,
    ) -> Self {
        let magnitudes = nums.iter().map(|&number| number.into().abs());
        Self {
            count: nums.len().to_string().len().max("index".len()),
            value: places
                .width(magnitudes.clone().max().unwrap_or(0))
                .max("value".len()),
            score: places.width(magnitudes.sum()).max("if right".len()),
            places,
            evaluated,
        }
    }

    pub(super) fn header(&self) -> impl Display {
        let names = [
            "ply", "player", "side", "index", "value", "one", "two", "if left", "if right",
        ];
        fmt::from_fn(move |f| self.write(f, names.each_ref().map(|name| name as _)))
    }

    pub(in crate::cli) fn row(&self, step: proto::Move) -> impl Display {
        let evaluation = step.evaluation.unwrap_or_default();
        fmt::from_fn(move |f| {
            let cells: [&dyn Display; 9] = [
                &step.ply,
                &player(step.player()),
                &side(step.side()),
                &step.index,
                &self.places.aligned(step.value),
                &self.places.aligned(step.player_one_score),
                &self.places.aligned(step.player_two_score),
                &self.places.aligned(evaluation.margin_if_left),
                &self.places.aligned(evaluation.margin_if_right),
            ];
            self.write(f, cells)
        })
    }

    pub(in crate::cli) fn decimal_row(&self, step: DecimalMove) -> impl Display {
        fmt::from_fn(move |f| {
            let cells: [&dyn Display; 9] = [
                &step.ply,
                &["one", "two"][step.player as usize],
                &["left", "right"][step.side as usize],
                &step.index,
                &self.places.aligned(step.value),
                &self.places.aligned(step.scores[0]),
                &self.places.aligned(step.scores[1]),
                &"",
                &"",
            ];
            self.write(f, cells)
        })
    }

    fn write(&self, f: &mut fmt::Formatter, cells: [&dyn Display; 9]) -> fmt::Result {
        let [ply, player, side, index, taken, one, two, if_left, if_right] = cells;
        let Self {
            count,
            value,
            score,
            ..
        } = *self;
        write!(
            f,
            "{ply:>count$}  {player:<6}  {side:<5}  {index:>count$}  "
        )?;
        write!(f, "{taken:>value$}  {one:>score$}  {two:>score$}")?;
        if self.evaluated {
            write!(f, "  {if_left:>score$}  {if_right:>score$}")?;
        }
        Ok(())
    }
}

pub(super) fn grade(step: &proto::ReviewedMove, places: Places) -> impl Display {
    let lost = places.exact(step.points_lost);
    fmt::from_fn(move |f| match step.grade() {
        Grade::Blunder => write!(f, "{BLUNDER}?? blunder, loses {lost}{BLUNDER:#}"),
        Grade::Mistake => write!(f, "{MISTAKE}? mistake, loses {lost}{MISTAKE:#}"),
        Grade::Best if step.stakes() == Stakes::Game => {
            write!(f, "{ONLY_WIN}best! the only winning move{ONLY_WIN:#}")
        }
        Grade::Best => f.write_str("best"),
        Grade::Unspecified => f.write_str("unknown"),
    })
}
