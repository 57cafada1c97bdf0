//! Predicts the `games` of a request: the small ones side by side, and the others one by one.

use super::{cost::Cost, predict};
use crate::api::{Checkpoint, Error};
use crate::solver::{self, Prediction};
use crate::wire::{ListedGame, Scan, Scanned, SmallGames};

/// So many games are decoded at a time, and stay in the cache until they are solved.
const BLOCK: usize = 1024;
/// The decoder's chunk.
const WORKING_BYTES: usize = 16 << 10;

/// Beside the largest game's own.
pub(super) fn memory(games: usize) -> Cost {
    let block = games.min(BLOCK) * SmallGames::GAME_BYTES;
    Cost::memory(games * size_of::<ListedGame>() + block + block.min(WORKING_BYTES))
}

/// Each game goes with its index to `put`, in any order, or to `fail`, in order and until that fails.
pub(super) fn predict_each(
    request: &Scanned<impl Scan>,
    checkpoint: Checkpoint,
    mut put: impl FnMut(usize, Prediction),
    mut fail: impl FnMut(usize, Error) -> Result<(), Error>,
) -> Result<(), Error> {
    let (games, mut small) = (request.games(checkpoint)?, SmallGames::default());
    for (first, block) in (0..).step_by(BLOCK).zip(games.chunks(BLOCK)) {
        checkpoint()?;
        small.decode(block);
        let others = solver::predict_small(
            0..block.len(),
            #[inline(always)]
            |index| small.game(index),
            #[inline(always)]
            |index, prediction| put(first + index, prediction),
        );
        for index in others {
            checkpoint()?;
            let game = block[index]
                .scan(checkpoint)
                .and_then(|it| it.decode(checkpoint));
            match game.and_then(|it| predict::answer(it.into(), checkpoint)) {
                Ok(prediction) => put(first + index, prediction),
                Err(error) => fail(first + index, error)?,
            }
        }
    }
    Ok(())
}
