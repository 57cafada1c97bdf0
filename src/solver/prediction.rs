//! The result of optimal play, in O(n).

use super::{Checkpoint, Evaluation, to_completion};
use super::{ends, fusion::Valley};
use crate::game::{Player, Position, Scores, Side};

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
    #[inline]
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

pub(super) fn choose(
    player: Player,
    scores: Scores,
    first: i64,
    inner: Valley,
    last: Option<i64>,
) -> Choice {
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
