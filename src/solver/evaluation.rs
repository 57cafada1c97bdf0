//! Both moves' margins at every ply of a given game, in O(n log n).

use std::{hint::select_unpredictable, iter::Zip, ops::Range, vec};

use super::chain::Chain;
use super::fusion::Valley;
use super::{Checkpoint, STRIDE};
use crate::game::{Error, Move, Player, Position, Scores, Side};
use crate::native::{heap, vectorized};

/// What each move from a position leads to, if play is optimal after it.
/// With one number left, both margins are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evaluation {
    /// Player one's final score minus player two's, after taking the left number.
    pub margin_if_left: i64,
    /// The same after taking the right number.
    pub margin_if_right: i64,
}

/// How much depends on the choice between the two moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stakes {
    /// Both lead to one margin.
    None,
    /// They lead to different margins, and to one winner.
    Points,
    /// They lead to different winners.
    Game,
}

impl Stakes {
    #[inline]
    pub(crate) fn between(margin: i64, other: i64) -> Self {
        // Without a branch, since Review asks this of every move.
        let has_two_winners = Player::winning(margin) != Player::winning(other);
        [Self::None, Self::Points, Self::Game]
            [usize::from(margin != other) + usize::from(has_two_winners)]
    }
}

impl Evaluation {
    /// How much depends on this choice.
    pub fn stakes(self) -> Stakes {
        Stakes::between(self.margin_if_left, self.margin_if_right)
    }

    /// From what `player` gains on the opponent, from here on, with each move.
    pub(super) fn from_leads(player: Player, scores: Scores, if_left: i64, if_right: i64) -> Self {
        Self {
            margin_if_left: scores.margin() + player.signed(if_left),
            margin_if_right: scores.margin() + player.signed(if_right),
        }
    }

    /// From the opponent's lead after each move. A number must be left.
    pub(super) fn from_replies(position: &Position, after_left: i64, after_right: i64) -> Self {
        let nums = position.remaining();
        let (if_left, if_right) = (nums[0] - after_left, nums[nums.len() - 1] - after_right);
        Self::from_leads(position.turn(), position.scores(), if_left, if_right)
    }

    #[inline]
    pub(super) fn margin_if(self, side: Side) -> i64 {
        select_unpredictable(
            side == Side::Left,
            self.margin_if_left,
            self.margin_if_right,
        )
    }

    #[inline]
    pub(super) fn best_for(self, player: Player) -> i64 {
        match player {
            Player::One => self.margin_if_left.max(self.margin_if_right),
            Player::Two => self.margin_if_left.min(self.margin_if_right),
        }
    }
}

/// Evaluates the position before each of `moves`, played from `position`, in O(n log n).
///
/// # Errors
///
/// [`Error::TooManyMoves`] if the numbers run out first.
pub fn evaluate(position: &Position, moves: &[Side]) -> Result<Vec<Evaluation>, Error> {
    try_evaluate(position, moves, &|| Ok(()))
}

fn try_evaluate<E: From<Error>>(
    position: &Position,
    moves: &[Side],
    checkpoint: Checkpoint<E>,
) -> Result<Vec<Evaluation>, E> {
    let mut evaluations = blanks(position, moves)?;
    evaluate_into(&mut evaluations, position, moves, checkpoint)?;
    Ok(evaluations)
}

/// Moves with the choice that led to each, made as they are asked for.
#[derive(Clone, Debug)]
pub(crate) struct EvaluatedMoves {
    position: Position,
    moves: Zip<vec::IntoIter<Side>, vec::IntoIter<Evaluation>>,
    #[cfg(feature = "_embed")]
    heap_size: usize,
}

impl EvaluatedMoves {
    /// What each keeps beside the array.
    #[cfg(feature = "_embed")]
    pub(crate) const MOVE_BYTES: usize = size_of::<Side>() + size_of::<Evaluation>();

    pub(super) fn new(position: &Position, moves: Vec<Side>, evaluations: Vec<Evaluation>) -> Self {
        Self {
            position: position.clone(),
            #[cfg(feature = "_embed")]
            heap_size: position.heap_size() + moves.len() * Self::MOVE_BYTES,
            moves: moves.into_iter().zip(evaluations),
        }
    }

    /// Those of the optimal line.
    #[cfg(feature = "_embed")]
    pub(crate) fn of_line<E: From<Error>>(
        position: &Position,
        checkpoint: Checkpoint<E>,
    ) -> Result<Self, E> {
        let mut moves = Vec::with_capacity(position.remaining().len());
        super::line::add_sides(position, &mut moves, checkpoint)?;
        let evaluations = try_evaluate(position, &moves, checkpoint)?;
        Ok(Self::new(position, moves, evaluations))
    }

    pub(crate) fn len(&self) -> usize {
        self.moves.len()
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        self.heap_size
    }
}

impl Iterator for EvaluatedMoves {
    type Item = (Move, Evaluation);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (side, evaluation) = self.moves.next()?;
        Some((self.position.take(side), evaluation))
    }
}

/// Room for the evaluations of `moves`.
pub(super) fn blanks(position: &Position, moves: &[Side]) -> Result<Vec<Evaluation>, Error> {
    Error::check_moves(moves.len(), position.remaining().len())?;
    let mut evaluations = heap::buffer(moves.len());
    evaluations.resize(moves.len(), Evaluation::default());
    Ok(evaluations)
}

/// Returns the position after `moves`.
pub(super) fn evaluate_into<E>(
    evaluations: &mut [Evaluation],
    position: &Position,
    moves: &[Side],
    checkpoint: Checkpoint<E>,
) -> Result<Position, E> {
    let nums = position.remaining();
    let Some((_, earlier)) = moves.split_last() else {
        return Ok(position.clone());
    };
    // After taking left at any ply, what remains is what the same moves leave of
    // `nums[1..]`; likewise on the right. The fields first hold those leads.
    // One after the other, they take half the memory.
    leads([&nums[1..]], earlier, checkpoint, |ply, _, [lead]| {
        evaluations[ply].margin_if_left = lead;
    })?;
    leads(
        [&nums[..nums.len() - 1]],
        earlier,
        checkpoint,
        |ply, _, [lead]| {
            evaluations[ply].margin_if_right = lead;
        },
    )?;
    let mut position = position.clone();
    for (slot, &side) in evaluations.iter_mut().zip(moves) {
        *slot = Evaluation::from_replies(&position, slot.margin_if_left, slot.margin_if_right);
        position.take(side);
    }
    Ok(position)
}

/// Reports what is left of `arrays`, which are of one length, and its lead in each: after each
/// count of `moves`, from all of them down to none. Run backwards, the game only grows.
pub(super) fn leads<const N: usize, E>(
    arrays: [&[i64]; N],
    moves: &[Side],
    checkpoint: Checkpoint<E>,
    mut report: impl FnMut(usize, Range<usize>, [i64; N]),
) -> Result<(), E> {
    let mut start = moves.iter().filter(|&&side| side == Side::Left).count();
    let mut end = arrays[0].len() - (moves.len() - start);
    let mut chains = [(); N].map(|()| Chain::new(&[], 0, 0));
    for (chain, nums) in chains.iter_mut().zip(arrays) {
        let mut valley = Valley::with_capacity(end - start);
        valley.try_extend(&nums[start..end], checkpoint)?;
        *chain = Chain::new(valley.blocks(), start, nums.len() - end);
    }
    report(moves.len(), start..end, chains.each_ref().map(Chain::lead));
    vectorized(
        #[inline(always)]
        move || {
            for (ply, &side) in moves.iter().enumerate().rev() {
                if ply % STRIDE == 0 {
                    checkpoint()?;
                }
                if side == Side::Left {
                    start -= 1;
                    for (chain, nums) in chains.iter_mut().zip(arrays) {
                        chain.push(Side::Left, nums[start]);
                    }
                } else {
                    for (chain, nums) in chains.iter_mut().zip(arrays) {
                        chain.push(Side::Right, nums[end]);
                    }
                    end += 1;
                }
                report(ply, start..end, chains.each_ref().map(Chain::lead));
            }
            Ok(())
        },
    )
}
