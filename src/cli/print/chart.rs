//! A small bar chart of the margin over a game.

use std::fmt;

use super::figures::Places;
use crate::api::proto::{self, Side};

const MAX_WIDTH: usize = 60;
const MAX_BAR_WIDTH: usize = 4;
/// Rows on each side of zero.
const HEIGHT: u64 = 3;

pub(super) struct Chart {
    /// For each bar, the lowest and highest margin among its plies.
    bars: Vec<(i64, i64)>,
    plies: usize,
    places: Places,
}

impl Chart {
    pub(super) fn new(start: i64, plies: usize, places: Places) -> Self {
        let mut bars = vec![(0, 0); MAX_WIDTH.min(plies + 1)];
        bars[0] = (start.min(0), start.max(0));
        Self {
            bars,
            plies,
            places,
        }
    }

    pub(super) fn add(&mut self, step: &proto::Move) {
        let evaluation = step.evaluation.unwrap_or_default();
        let margin = match step.side() {
            Side::Right => evaluation.margin_if_right,
            _ => evaluation.margin_if_left,
        };
        let bar = step.ply.unsigned_abs() as usize * self.bars.len() / (self.plies + 1);
        if let Some((low, high)) = self.bars.get_mut(bar) {
            (*low, *high) = (margin.min(*low), margin.max(*high));
        }
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let extent = |&(low, high): &(i64, i64)| low.unsigned_abs().max(high.unsigned_abs());
        let scale = self.bars.iter().map(extent).max().unwrap_or(0);
        let top = self.places.exact(scale).to_string();
        let label_width = top.len() + 1;
        let bar_width = (MAX_WIDTH / self.bars.len()).min(MAX_BAR_WIDTH);
        let width = bar_width * self.bars.len();

        let row = |f: &mut fmt::Formatter, sign: char, level: u64| {
            let reaches = |&(low, high): &(i64, i64)| {
                let size = if sign == '+' { high } else { low }.unsigned_abs();
                u128::from(size) * u128::from(HEIGHT) > u128::from(scale) * u128::from(level)
            };
            let cell = |bar| if reaches(bar) { "█" } else { " " }.repeat(bar_width);
            let cells: String = self.bars.iter().map(cell).collect();
            let label = match level + 1 {
                HEIGHT => format!("{sign}{top}"),
                _ => String::new(),
            };
            writeln!(f, "{label:>label_width$} │{}", cells.trim_end())
        };
        (0..HEIGHT).rev().try_for_each(|level| row(f, '+', level))?;
        writeln!(f, "{:>label_width$} ┼{}", 0, "─".repeat(width))?;
        (0..HEIGHT).try_for_each(|level| row(f, '-', level))?;
        writeln!(f, "{:>label_width$}  0{:>2$}", "", self.plies, width - 1)
    }
}
