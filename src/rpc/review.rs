//! Review: the moves of a played game, each graded.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Replay, resume_ply};
use super::{reply::Reply, validate};
use crate::api::{Checkpoint, Error, proto};
use crate::game::Position;
use crate::solver::{self, EvaluatedMoves, Summary};
use crate::wire::{Moves, Repeated, Scan, Scanned, Size, messages};

/// Each number in the array and as a boundary of the chain, and its evaluated move.
/// A second thread needs 4 more bytes a move, which the moves' `i32`s have freed by then.
const BYTES_PER_NUMBER: usize = 2 * cost::NUMBER + EvaluatedMoves::MOVE_BYTES;

impl Scan for proto::ReviewRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for proto::ReviewRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        let buffers = batch.buffers::<Moves>(size.numbers);
        Ok(evaluation_cost(size) + Cost::memory(buffers))
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let batch = BatchSize::new(request.options.batch_size)?;
        let request = request.decode(work.checkpoint)?;
        let end = request.played.len();
        let (summary, moves) = answer(request, work.spare_core, work.checkpoint)?;
        let head = ("summary", messages::summary(summary));
        Ok(Replay::new(
            head,
            moves.map_or(Moves::None, Moves::Graded),
            end,
            batch,
        ))
    }
}

pub(super) fn evaluation_cost(size: Size) -> Cost {
    Cost::linear(size, BYTES_PER_NUMBER, 100)
}

pub(crate) fn answer(
    request: proto::ReviewRequest,
    spare_core: bool,
    checkpoint: Checkpoint,
) -> Result<(Summary, Option<solver::Review>), Error> {
    let skipped = resume_ply(request.resume_after_ply, request.played.len())?;
    let sides = validate::sides(request.played)?;
    let position = Position::new(request.nums)?;
    if request.summary_only {
        let summary = solver::try_summarize(&position, &sides, spare_core, checkpoint)?;
        return Ok((summary, None));
    }
    let mut review = solver::try_review(&position, sides, spare_core, checkpoint)?;
    review.by_ref().take(skipped).for_each(drop);
    Ok((review.summary(), Some(review)))
}
