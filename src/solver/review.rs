//! Grades played moves against optimal play.

use super::evaluation::{EvaluatedMoves, blanks, evaluate_into};
use super::{Checkpoint, Evaluation, Prediction, Stakes, side_by_side, try_predict};
use crate::game::{Error, Move, Player, Position, Side};

/// How good a move was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Grade {
    /// Loses no points.
    Best,
    /// Loses points, but does not change who wins under optimal play.
    Mistake,
    /// Hands the win to the opponent.
    Blunder,
}

/// A played move and the verdict on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReviewedMove {
    /// The move.
    pub played: Move,
    /// The choice that the player had.
    pub evaluation: Evaluation,
    /// How good the move was.
    pub grade: Grade,
    /// How far the move lowered the final score that its player could secure.
    pub points_lost: i64,
}

/// How well one player played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlayerSummary {
    /// The sum over the player's moves, capped at `i64::MAX`.
    pub points_lost: i64,
    /// Moves graded [`Grade::Best`].
    pub best_count: usize,
    /// Moves graded [`Grade::Mistake`].
    pub mistake_count: usize,
    /// Moves graded [`Grade::Blunder`].
    pub blunder_count: usize,
    /// Moves that had [`Stakes`]. Accuracy is the share of them that are neither mistakes nor blunders.
    pub decision_count: usize,
}

/// The verdict on a whole game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Before the first reviewed move.
    pub before: Prediction,
    /// After the last one: the actual result, if the game is finished.
    pub after: Prediction,
    /// How well player one played.
    pub player_one: PlayerSummary,
    /// How well player two played.
    pub player_two: PlayerSummary,
}

/// A reviewed game: its summary, and an iterator over its moves. See [`review`].
#[derive(Clone, Debug)]
pub struct Review {
    summary: Summary,
    moves: EvaluatedMoves,
}

/// Grades `moves`, played from `position`, in O(n log n). The game need not be finished.
///
/// # Errors
///
/// [`Error::TooManyMoves`] if the numbers run out first.
pub fn review(position: &Position, moves: Vec<Side>) -> Result<Review, Error> {
    try_review(position, moves, false, &|| Ok(()))
}

pub(crate) fn try_review<E: From<Error> + Send>(
    position: &Position,
    moves: Vec<Side>,
    spare_core: bool,
    checkpoint: Checkpoint<E>,
) -> Result<Review, E> {
    let mut evaluations = blanks(position, &moves)?;
    let summary = match halves(position, &moves, spare_core) {
        Some((early, late)) => {
            let (for_early, for_late) = evaluations.split_at_mut(early.len());
            Summary::joined(side_by_side(
                || grade(for_early, position, early, checkpoint),
                || grade(for_late, &position.after(early)?, late, checkpoint),
            ))
        }
        None => grade(&mut evaluations, position, &moves, checkpoint),
    }?;
    let moves = EvaluatedMoves::new(position, moves, evaluations);
    Ok(Review { summary, moves })
}

/// The summary alone, which keeps no evaluation.
#[cfg(feature = "_embed")]
pub(crate) fn try_summarize<E: From<Error> + Send>(
    position: &Position,
    moves: &[Side],
    spare_core: bool,
    checkpoint: Checkpoint<E>,
) -> Result<Summary, E> {
    Error::check_moves(moves.len(), position.remaining().len())?;
    match halves(position, moves, spare_core) {
        Some((early, late)) => Summary::joined(side_by_side(
            || summarize(position, early, checkpoint),
            || summarize(&position.after(early)?, late, checkpoint),
        )),
        None => summarize(position, moves, checkpoint),
    }
}

/// The moves for two threads. Each needs a valley of the numbers left after its
/// half, which takes more memory than one thread may unless most were played.
fn halves<'a>(
    position: &Position,
    moves: &'a [Side],
    spare_core: bool,
) -> Option<(&'a [Side], &'a [Side])> {
    let is_mostly_played = 4 * moves.len() >= 3 * position.remaining().len();
    (spare_core && is_mostly_played).then(|| moves.split_at(moves.len() / 2))
}

fn grade<E: From<Error>>(
    evaluations: &mut [Evaluation],
    position: &Position,
    moves: &[Side],
    checkpoint: Checkpoint<E>,
) -> Result<Summary, E> {
    let end = evaluate_into(evaluations, position, moves, checkpoint)?;
    let mut summary = Summary::between(position, &end, checkpoint)?;
    for (ply, (&evaluation, &side)) in (position.ply()..).zip(evaluations.iter().zip(moves)) {
        summary.add(Player::at(ply), side, evaluation);
    }
    Ok(summary)
}

#[cfg(feature = "_embed")]
fn summarize<E: From<Error>>(
    position: &Position,
    moves: &[Side],
    checkpoint: Checkpoint<E>,
) -> Result<Summary, E> {
    let end = position.after(moves)?;
    let mut summary = Summary::between(position, &end, checkpoint)?;
    let (nums, Some((_, earlier))) = (position.remaining(), moves.split_last()) else {
        return Ok(summary);
    };
    let (first_ply, mut taken) = (position.ply(), end.scores().margin());
    // As in `evaluate_into`, these are what is left after taking left, and after taking right.
    super::evaluation::leads(
        [&nums[1..], &nums[..nums.len() - 1]],
        earlier,
        checkpoint,
        #[inline(always)]
        |count, left, [after_left, after_right]| {
            let (player, side) = (Player::at(first_ply + count), moves[count]);
            let (first, last) = (nums[left.start], nums[left.end]);
            taken -= player.signed(std::hint::select_unpredictable(
                side == Side::Left,
                first,
                last,
            ));
            let evaluation = Evaluation {
                margin_if_left: taken + player.signed(first - after_left),
                margin_if_right: taken + player.signed(last - after_right),
            };
            summary.add(player, side, evaluation);
        },
    )?;
    Ok(summary)
}

/// The grade and the points lost of a move.
#[inline(always)]
fn verdict(player: Player, side: Side, evaluation: Evaluation) -> (Grade, i64) {
    let (best, actual) = (evaluation.best_for(player), evaluation.margin_if(side));
    let grade = match Stakes::between(best, actual) {
        Stakes::None => Grade::Best,
        Stakes::Points => Grade::Mistake,
        Stakes::Game => Grade::Blunder,
    };
    // A point lost is one gained by the opponent, so the margin moves by two.
    (grade, (best.abs_diff(actual) / 2).cast_signed())
}

impl Summary {
    fn between<E>(start: &Position, end: &Position, checkpoint: Checkpoint<E>) -> Result<Self, E> {
        Ok(Self {
            before: try_predict(start, checkpoint)?,
            after: try_predict(end, checkpoint)?,
            player_one: PlayerSummary::default(),
            player_two: PlayerSummary::default(),
        })
    }

    /// That of two stretches of a game, the second of which follows the first.
    fn joined<E>((early, late): (Result<Self, E>, Result<Self, E>)) -> Result<Self, E> {
        let (early, late) = (early?, late?);
        let sum = |a: PlayerSummary, b: PlayerSummary| PlayerSummary {
            points_lost: a.points_lost.saturating_add(b.points_lost),
            best_count: a.best_count + b.best_count,
            mistake_count: a.mistake_count + b.mistake_count,
            blunder_count: a.blunder_count + b.blunder_count,
            decision_count: a.decision_count + b.decision_count,
        };
        Ok(Self {
            before: early.before,
            after: late.after,
            player_one: sum(early.player_one, late.player_one),
            player_two: sum(early.player_two, late.player_two),
        })
    }

    #[inline(always)]
    fn add(&mut self, player: Player, side: Side, evaluation: Evaluation) {
        let (grade, lost) = verdict(player, side, evaluation);
        let player = match player {
            Player::One => &mut self.player_one,
            Player::Two => &mut self.player_two,
        };
        player.points_lost = player.points_lost.saturating_add(lost);
        player.best_count += usize::from(grade == Grade::Best);
        player.mistake_count += usize::from(grade == Grade::Mistake);
        player.blunder_count += usize::from(grade == Grade::Blunder);
        player.decision_count +=
            usize::from(evaluation.margin_if_left != evaluation.margin_if_right);
    }
}

impl Review {
    /// The verdict on all the moves, however many have been iterated over.
    pub fn summary(&self) -> Summary {
        self.summary
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn heap_size(&self) -> usize {
        self.moves.heap_size()
    }
}

impl Iterator for Review {
    type Item = ReviewedMove;

    #[inline(always)]
    fn next(&mut self) -> Option<ReviewedMove> {
        let (played, evaluation) = self.moves.next()?;
        let (grade, points_lost) = verdict(played.player, played.side, evaluation);
        Some(ReviewedMove {
            played,
            evaluation,
            grade,
            points_lost,
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.moves.len(), Some(self.moves.len()))
    }
}

impl ExactSizeIterator for Review {}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn the_summary_alone_and_two_threads_agree_with_the_review(
            nums in vec(-3..=3i64, 0..40),
            mut moves in vec(prop_oneof![Just(Side::Left), Just(Side::Right)], 0..60),
            at_limit: bool,
        ) {
            let magnitude = nums.iter().map(|number| number.abs()).sum::<i64>().max(1);
            let scale = if at_limit { i64::MAX / magnitude } else { 1 };
            moves.truncate(nums.len());
            let start = Position::new(nums.iter().map(|number| number * scale).collect()).unwrap();
            let expected = review(&start, moves.clone()).unwrap();
            for spare_core in [false, true] {
                let alone = try_summarize::<Error>(&start, &moves, spare_core, &|| Ok(()));
                prop_assert_eq!(alone, Ok(expected.summary()));
            }
            let shared = try_review::<Error>(&start, moves, true, &|| Ok(())).unwrap();
            prop_assert_eq!(shared.summary(), expected.summary());
            prop_assert_eq!(Vec::from_iter(shared), Vec::from_iter(expected));
        }
    }

    /// Long enough for the sieve and for many checkpoints, from player two's turn on.
    fn long_game() -> (Position, Vec<Side>) {
        let mut random = StdRng::seed_from_u64(1);
        let nums = (0..60_001)
            .map(|_| random.random_range(-999..=999))
            .collect();
        let start = Position::new(nums).unwrap().after(&[Side::Left]).unwrap();
        let moves = (0..60_000).map(|_| [Side::Left, Side::Right][random.random_range(0..2)]);
        (start, moves.collect())
    }

    #[test]
    fn two_threads_agree_on_a_long_game() {
        let (start, moves) = long_game();
        let expected = review(&start, moves.clone()).unwrap();
        let alone = try_summarize::<Error>(&start, &moves, true, &|| Ok(()));
        assert_eq!(alone, Ok(expected.summary()));
        let shared = try_review::<Error>(&start, moves, true, &|| Ok(())).unwrap();
        assert_eq!(shared.summary(), expected.summary());
        assert!(shared.eq(expected));
    }

    #[test]
    fn a_checkpoint_on_either_thread_stops_the_review() {
        let (start, moves) = long_game();
        let caller = std::thread::current().id();
        for stops_caller in [true, false] {
            let checkpoint = || match (std::thread::current().id() == caller) == stops_caller {
                true => Err(Box::<dyn std::error::Error + Send + Sync>::from("stopped")),
                false => Ok(()),
            };
            let alone = try_summarize(&start, &moves, true, &checkpoint);
            assert_eq!(alone.unwrap_err().to_string(), "stopped");
            let whole = try_review(&start, moves.clone(), true, &checkpoint);
            assert_eq!(whole.unwrap_err().to_string(), "stopped");
        }
    }
}
