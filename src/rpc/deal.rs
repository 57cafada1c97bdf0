//! Deal: a puzzle that player one can win.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    reply::{Reply, Single},
};
use crate::api::{Checkpoint, Error, proto};
use crate::game::Position;
use crate::solver::{self, Difficulty};
use crate::wire::{Repeated, Scan, Scanned, messages};

pub(crate) const DEFAULT_LENGTH: i32 = 12;
pub(crate) const DEFAULT_MAX_VALUE: i32 = 99;

impl Scan for proto::DealRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[];
}

impl Rpc for proto::DealRequest {
    /// The rarest puzzles take thousands of draws.
    fn cost(_: &Scanned<Self>) -> Result<Cost, Error> {
        let (bytes, steps) = (8 << 10, 5_000_000);
        Ok(Cost { bytes, steps })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        answer(request.options, work.checkpoint).map(Single::new)
    }
}

pub(crate) fn answer(
    request: proto::DealRequest,
    checkpoint: Checkpoint,
) -> Result<proto::DealResponse, Error> {
    let difficulty = match proto::Difficulty::try_from(request.difficulty) {
        Ok(proto::Difficulty::Easy) => Difficulty::Easy,
        Ok(proto::Difficulty::Unspecified | proto::Difficulty::Medium) => Difficulty::Medium,
        Ok(proto::Difficulty::Hard) => Difficulty::Hard,
        Err(_) => return Err(Error::UnknownDifficulty(request.difficulty)),
    };
    let or = |value, default| if value == 0 { default } else { value };
    let length = or(request.length, DEFAULT_LENGTH);
    let max_value = or(request.max_value, DEFAULT_MAX_VALUE);
    let nums = solver::try_deal(length, max_value, difficulty, request.seed, checkpoint)?;
    let puzzle = Position::new(nums)?;
    Ok(proto::DealResponse {
        nums: puzzle.remaining().to_vec(),
        prediction: Some(messages::prediction(solver::predict(&puzzle))),
    })
}
