//! The games of an export of moves. They stay encoded until their rows are asked for.

use std::collections::VecDeque;

use super::{GAME_STEPS, solving_cost};
use crate::api::{Checkpoint, Error, proto};
use crate::game::{Position, Total};
use crate::rpc::validate;
use crate::solver::{self, EvaluatedMoves};
use crate::wire::{Columns, MoveStream, Moves, Part, Repeated, Scanned, Size, Table};

/// The games whose moves are still to be sent. One is solved at a time.
pub(super) struct Queue {
    columns: Columns,
    waiting: VecDeque<Waiting>,
    /// The game whose rows are being sent, by its number.
    current: Option<(i32, Moves)>,
}

impl Queue {
    /// What each game takes, while it is checked and while it waits.
    pub(super) const GAME_BYTES: usize = size_of::<Scanned<proto::Game>>() + size_of::<Waiting>();

    pub(super) fn new(
        columns: Columns,
        games: Vec<Scanned<proto::Game>>,
        first_game: i32,
        mut to_skip: usize,
    ) -> Self {
        let mut waiting = VecDeque::with_capacity(games.len());
        for (index, game) in (first_game..=i32::MAX).zip(games) {
            let rows = move_count(columns, game.size);
            let skipped = to_skip.min(rows);
            to_skip -= skipped;
            if skipped < rows {
                waiting.push_back(Waiting {
                    index,
                    game,
                    skipped,
                });
            }
        }
        Self {
            columns,
            waiting,
            current: None,
        }
    }

    /// The steps to solve the games that so many more rows need.
    pub(super) fn steps(&self, rows: usize) -> usize {
        let mut ready = self.current.as_ref().map_or(0, |(_, moves)| moves.len());
        let mut steps = 0;
        for Waiting { game, skipped, .. } in &self.waiting {
            if ready >= rows {
                break;
            }
            ready += move_count(self.columns, game.size) - skipped;
            steps += GAME_STEPS + solving_cost(self.columns, game.size).steps;
        }
        steps
    }

    pub(super) fn take(&mut self, rows: usize, checkpoint: Checkpoint) -> Result<Table, Error> {
        let (mut table, mut row) = (Table::new(self.columns, rows), 0);
        while row < rows {
            let (game, mut moves) = match self.current.take() {
                Some(current) => current,
                None => {
                    let next = self.waiting.pop_front().expect("a game has the rows left");
                    (next.index, next.solve(self.columns, checkpoint)?)
                }
            };
            let count = moves.len().min(rows - row);
            table.fill(row, game, count, &mut moves);
            row += count;
            self.current = (moves.len() > 0).then_some((game, moves));
        }
        Ok(table)
    }
}

/// A game that has rows to send, and is not solved yet.
struct Waiting {
    index: i32,
    game: Scanned<proto::Game>,
    skipped: usize,
}

impl Waiting {
    fn solve(self, columns: Columns, checkpoint: Checkpoint) -> Result<Moves, Error> {
        checkpoint()?;
        let proto::Game { nums, played } = self.game.decode(checkpoint)?;
        let (sides, start) = (validate::sides(played)?, Position::new(nums)?);
        let mut moves = match columns {
            Columns::Results => Moves::None,
            Columns::Moves => Moves::Line(solver::try_trace(&start.after(&sides)?, checkpoint)?),
            Columns::Evaluated => {
                Moves::Evaluated(EvaluatedMoves::of_line(&start.after(&sides)?, checkpoint)?)
            }
            Columns::Graded => Moves::Graded(solver::try_review(&start, sides, false, checkpoint)?),
        };
        moves.skip(self.skipped);
        Ok(moves)
    }
}

pub(super) fn move_count(columns: Columns, game: Size) -> usize {
    match columns {
        Columns::Graded => game.moves,
        _ => game.numbers - game.moves,
    }
}

/// Fails as the game's decoding and solving would, without building its array.
pub(super) fn check(game: &Scanned<proto::Game>, checkpoint: Checkpoint) -> Result<(), Error> {
    let (mut total, mut played) = (
        Total::default(),
        Vec::with_capacity(game.size.moves.min(game.size.numbers)),
    );
    let fits = game.size.check_moves();
    game.read(Part::Whole, checkpoint, |field, values| {
        match field {
            Repeated::Numbers(_) => total.add(values),
            _ if fits.is_ok() => played.extend(values.iter().map(|&value| value as i32)),
            _ => {}
        }
        Ok(())
    })?;
    fits?;
    validate::sides(played)?;
    Ok(total.narrow_sum().map(drop)?)
}
