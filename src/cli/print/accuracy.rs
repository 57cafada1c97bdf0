//! How often a player chose right, where the choice mattered.

use std::fmt;

use crate::api::proto::{self, Grade};
use crate::solver::Stakes;

pub(super) fn stakes(step: &proto::ReviewedMove) -> Stakes {
    let margins = (step.played_move.and_then(|played| played.evaluation)).unwrap_or_default();
    Stakes::between(margins.margin_if_left, margins.margin_if_right)
}

#[derive(Clone, Copy, Default)]
pub(super) struct Accuracy {
    best: usize,
    with_stakes: usize,
}

impl Accuracy {
    pub(super) fn add(&mut self, step: &proto::ReviewedMove) {
        if stakes(step) != Stakes::None {
            self.with_stakes += 1;
            self.best += usize::from(step.grade() == Grade::Best);
        }
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { best, with_stakes } = *self;
        // Rounded down, so that only faultless play has 100%.
        match (100 * best).checked_div(with_stakes) {
            Some(percent) => write!(f, "{percent}% ({best} of {with_stakes})"),
            None => f.write_str("had none"),
        }
    }
}
