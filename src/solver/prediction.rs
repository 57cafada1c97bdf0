//! The result of optimal play, in O(n).

use super::{Checkpoint, Evaluation, to_completion};
use super::{ends, fusion::Valley};
use crate::game::{Error, Player, Position, Scores, Side, Total};

/// How a game ends if play is optimal from a position on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prediction {
    /// The final scores, the moves that led to the position included.
    pub scores: Scores,
    /// The choice at hand, unless the game is over.
    pub next: Option<Choice>,
}

/// What the player to move can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// Who is to move.
    pub player: Player,
    /// The move that [`trace`](crate::trace) plays.
    pub best_side: Side,
    /// What each move leads to.
    pub evaluation: Evaluation,
}

impl Prediction {
    /// Player one's final score minus player two's.
    pub fn margin(&self) -> i64 {
        self.scores.margin()
    }

    /// Who wins. A tie goes to player one.
    pub fn winner(&self) -> Player {
        self.scores.winner()
    }

    /// What follows from `choice` in a game whose numbers sum to `sum`.
    pub(super) fn new(sum: i64, choice: Choice) -> Self {
        let margin = choice.evaluation.best_for(choice.player);
        // `sum + margin` is even, and may not fit.
        let one = sum.midpoint(margin);
        Self {
            scores: Scores {
                one,
                two: sum - one,
            },
            next: Some(choice),
        }
    }

    pub(super) fn finished(scores: Scores) -> Self {
        Self { scores, next: None }
    }
}

/// Predicts the result of optimal play from `position`, in O(n).
pub fn predict(position: &Position) -> Prediction {
    to_completion(|checkpoint| try_predict(position, checkpoint))
}

pub(crate) fn try_predict<E>(
    position: &Position,
    checkpoint: Checkpoint<E>,
) -> Result<Prediction, E> {
    let Some((&first, rest)) = position.remaining().split_first() else {
        return Ok(Prediction::finished(position.scores()));
    };
    let mut inner = Valley::with_capacity(rest.len());
    inner.try_extend(&rest[..rest.len().saturating_sub(1)], checkpoint)?;
    let last = rest.last().copied();
    let choice = choose(position.turn(), position.scores(), first, inner, last);
    Ok(Prediction::new(position.sum(), choice))
}

fn choose(player: Player, scores: Scores, first: i64, inner: Valley, last: Option<i64>) -> Choice {
    let (if_left, if_right, best_side) = match last {
        Some(last) => ends::weigh(first, inner.blocks(), last),
        None => (first, first, Side::Left),
    };
    Choice {
        player,
        best_side,
        evaluation: Evaluation::from_leads(player, scores, if_left, if_right),
    }
}

/// Predicts a game from its start while its numbers arrive, without keeping them.
pub(crate) struct Predictor {
    total: Total,
    first: Option<i64>,
    inner: Valley,
    last: Option<i64>,
}

impl Predictor {
    pub(crate) fn with_capacity(numbers: usize) -> Self {
        Self {
            total: Total::default(),
            first: None,
            inner: Valley::with_capacity(numbers),
            last: None,
        }
    }

    pub(crate) fn extend(&mut self, nums: &[i64]) {
        self.total.add(nums);
        self.fuse(nums);
    }

    /// Continues with the numbers that `later` was given.
    pub(crate) fn append(&mut self, later: &Self) {
        self.total.merge(&later.total);
        for blocks in [
            later.first.as_slice(),
            later.inner.blocks(),
            later.last.as_slice(),
        ] {
            self.fuse(blocks);
        }
    }

    fn fuse(&mut self, mut nums: &[i64]) {
        if self.total.narrow_sum().is_err() {
            return;
        }
        if self.first.is_none() {
            self.first = nums.split_off_first().copied();
        }
        if let Some((&last, inner)) = nums.split_last() {
            if let Some(earlier) = self.last.replace(last) {
                self.inner.extend(&[earlier]);
            }
            self.inner.extend(inner);
        }
    }

    pub(crate) fn finish(self) -> Result<Prediction, Error> {
        let (sum, scores) = (self.total.narrow_sum()?, Scores::default());
        Ok(match self.first {
            Some(first) => Prediction::new(
                sum,
                choose(Player::One, scores, first, self.inner, self.last),
            ),
            None => Prediction::finished(scores),
        })
    }
}
