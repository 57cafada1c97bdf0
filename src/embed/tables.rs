//! Export's tables for games that nobody has moved in, straight from their numbers.
//! Small games are solved in less time than they would take to encode.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::{MAX_NUMBERS, Stop, checkpoint, memory};
use crate::api::Error;
use crate::game::Position;
use crate::wire::{Columns, MoveStream, Moves, Results, Table};
use crate::{native::vectorized, solver};

/// A copy of the array, and its valley with the blocks' lengths.
const SOLVING_BYTES: usize = 24;
/// So many games are traced at a time, and stay in the cache until their rows are written.
const BLOCK: usize = 2048;
/// How many rows of one game are written between two checkpoints.
const ROW_STRIDE: usize = 1 << 16;

/// The results of the games with these numbers.
pub fn results<'a>(
    games: Range<usize>,
    game: impl Fn(usize) -> &'a [i64] + Clone,
    stop: Stop,
) -> Result<RecordBatch, Error> {
    Error::check_size(games.end, "games", MAX_NUMBERS)?;
    let (first, count) = (games.start, games.len());
    memory::check(count * (Columns::Results.row_bytes() + 2 * size_of::<usize>()))?;
    let mut results = Results::new(count);
    let others = solver::predict_small(
        games,
        game.clone(),
        #[inline(always)]
        |index, prediction| results.set(index - first, prediction),
    );
    for index in others {
        let predict = |it| solver::try_predict(&it, &checkpoint(stop));
        let prediction = position(game(index), stop).and_then(predict);
        results.set(index - first, prediction.map_err(in_game(index))?);
    }
    results.into_batch(first).map_err(Error::internal)
}

/// The same for their lines.
pub fn lines<'a>(
    games: Range<usize>,
    game: impl Fn(usize) -> &'a [i64] + Clone,
    stop: Stop,
) -> Result<RecordBatch, Error> {
    Error::check_size(games.end, "games", MAX_NUMBERS)?;
    let rows: usize = games.clone().map(|number| game(number).len()).sum();
    memory::check(rows * Columns::Moves.row_bytes())?;
    let (mut table, mut row) = (Table::new(Columns::Moves, rows), 0);
    for start in games.clone().step_by(BLOCK) {
        let (block, mut lines) = (start..games.end.min(start + BLOCK), [None; BLOCK]);
        solver::trace_small(block.clone(), game.clone(), |index, line| {
            lines[index - start] = Some(line)
        });
        vectorized(
            #[inline(always)]
            || {
                for (number, line) in block.zip(lines) {
                    let nums = game(number);
                    match line {
                        Some(line) => table.fill_line(row, number as i32, nums, line),
                        None => {
                            fill(&mut table, row, number, nums, stop).map_err(in_game(number))?
                        }
                    }
                    row += nums.len();
                }
                checkpoint(stop)()
            },
        )?;
    }
    table.into_batch().map_err(Error::internal)
}

fn fill(table: &mut Table, row: usize, game: usize, nums: &[i64], stop: Stop) -> Result<(), Error> {
    let mut moves = Moves::Line(solver::try_trace(
        &position(nums, stop)?,
        &checkpoint(stop),
    )?);
    for row in (row..row + nums.len()).step_by(ROW_STRIDE) {
        checkpoint(stop)()?;
        table.fill(row, game as i32, moves.len().min(ROW_STRIDE), &mut moves);
    }
    Ok(())
}

/// Either table, with its figures as decimals of `scale` places. `places` has those of each game.
pub fn batch_with_points(
    batch: &RecordBatch,
    places: &[u8],
    scale: u8,
) -> Result<RecordBatch, Error> {
    // Three figures of 16 bytes, and the zeros that they get.
    memory::check(49 * batch.num_rows())?;
    crate::wire::with_points(batch, places, scale).map_err(Error::internal)
}

fn position(nums: &[i64], stop: Stop) -> Result<Position, Error> {
    checkpoint(stop)()?;
    Error::check_size(nums.len(), "numbers", MAX_NUMBERS)?;
    memory::check(SOLVING_BYTES * nums.len())?;
    Ok(Position::new(nums.to_vec())?)
}

fn in_game(index: usize) -> impl Fn(Error) -> Error {
    move |error| Error::InGame(index, error.into())
}
