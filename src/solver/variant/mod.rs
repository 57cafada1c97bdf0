//! Games in which the numbers form a circle, or a player is greedy.

mod circle;
mod greedy;

use std::vec;

pub(super) use self::greedy::greedy_side;
use super::{Checkpoint, line};
use crate::game::{Error, Move, Position, Scores, Side, Total};

/// How the numbers lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// Each move takes the first or the last number.
    #[default]
    Row,
    /// The last number is next to the first, and the first move may take any.
    ///
    /// Opening at index `k` is the move [`Side::Left`] in the row that starts at `k` and goes round,
    /// and the game goes on in that row. Of equally good openings, the lowest index is played.
    Circle,
}

/// How a player chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Gets the highest score that the opponent's strategy allows. Against itself it plays as
    /// [`trace`](crate::trace) does. Against a greedy player it goes left where both moves are equally good.
    #[default]
    Best,
    /// Takes the larger end, and the left one on a tie. It opens a circle at the first of its largest numbers.
    Greedy,
}

/// The moves of a variant, made as they are asked for. See [`trace_variant`].
#[derive(Clone, Debug)]
pub struct VariantTrace {
    outcome: Scores,
    /// A circle is turned so that it is opened at the left.
    position: Position,
    /// Where the opening stands in the caller's array.
    opening: usize,
    sides: vec::IntoIter<Side>,
}

/// Plays a whole game of this `shape`, with the `strategies` of player one and player two.
///
/// | Strategies | Time |
/// |---|---|
/// | Both best | O(n) in a row, and O(n log n) in a circle |
/// | Best and greedy | O(n²), with O(n) memory |
/// | Both greedy | O(n) |
///
/// ```
/// use game_analyzer::{Shape, Strategy, trace_variant};
///
/// let game = trace_variant(vec![2, 8, 1, 10, 9], Shape::Circle, [Strategy::Best, Strategy::Greedy])?;
/// assert_eq!(game.outcome().one, 18);
/// assert_eq!(Vec::from_iter(game.map(|step| step.index)), [1, 0, 2, 3, 4]);
/// # Ok::<(), game_analyzer::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::ScoreOverflow`] if the absolute values sum to more than `i64::MAX`, and
/// [`Error::TooLargeForAlgorithm`] past 20,000 numbers between a best and a greedy player,
/// or past `i32::MAX` in a circle between two best ones.
pub fn trace_variant(
    nums: Vec<i64>,
    shape: Shape,
    strategies: [Strategy; 2],
) -> Result<VariantTrace, Error> {
    try_trace_variant(nums, shape, strategies, &|| Ok(()))
}

/// Fails if the method for this variant does not take so many numbers.
pub(crate) fn check_variant(
    numbers: usize,
    shape: Shape,
    [one, two]: [Strategy; 2],
) -> Result<(), Error> {
    match (shape, one) {
        _ if one != two => Error::check_length("best play against greedy", 20_000, numbers),
        (Shape::Circle, Strategy::Best) => {
            Error::check_length("a circle", circle::MAX_NUMBERS, numbers)
        }
        _ => Ok(()),
    }
}

pub(crate) fn try_trace_variant<E: From<Error>>(
    mut nums: Vec<i64>,
    shape: Shape,
    strategies: [Strategy; 2],
    checkpoint: Checkpoint<E>,
) -> Result<VariantTrace, E> {
    use Strategy::{Best, Greedy};
    check_variant(nums.len(), shape, strategies)?;
    Total::of(&nums).narrow_sum()?;
    let is_opened = shape == Shape::Circle && !nums.is_empty();
    let opening = match strategies {
        _ if !is_opened => 0,
        [Best, Best] => circle::best_opening(&nums, checkpoint)?,
        [Best, Greedy] => greedy::best_opening(&nums, checkpoint)?,
        [Greedy, _] => first_largest(nums.iter().copied()),
    };
    nums.rotate_left(opening);
    let mut sides = Vec::with_capacity(nums.len());
    let start = Position::new(nums)?;
    sides.extend(is_opened.then_some(Side::Left));
    let opened = start.after(&sides)?;
    match strategies {
        [Best, Best] => line::add_sides(&opened, &mut sides, checkpoint)?,
        [Greedy, Greedy] => greedy::play_out(opened, &mut sides),
        _ => greedy::play_against(opened, strategies, &mut sides, checkpoint)?,
    }
    Ok(VariantTrace {
        outcome: start.after(&sides)?.scores(),
        position: start,
        opening,
        sides: sides.into_iter(),
    })
}

/// The index of the first of the largest values.
fn first_largest(values: impl Iterator<Item = i64>) -> usize {
    let largest = values
        .enumerate()
        .min_by_key(|&(_, value)| std::cmp::Reverse(value));
    largest.map_or(0, |(index, _)| index)
}

impl VariantTrace {
    /// The final scores, however many moves have been iterated over.
    pub fn outcome(&self) -> Scores {
        self.outcome
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        self.position.heap_size() + self.position.nums().len() * size_of::<Side>()
    }
}

impl Iterator for VariantTrace {
    type Item = Move;

    #[inline(always)]
    fn next(&mut self) -> Option<Move> {
        let mut step = self.position.take(self.sides.next()?);
        step.index += self.opening;
        step.index = step
            .index
            .checked_sub(self.position.nums().len())
            .unwrap_or(step.index);
        Some(step)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.sides.size_hint()
    }
}

impl ExactSizeIterator for VariantTrace {}
