//! Review: the moves of a played game, each graded.

use super::convert;
use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Batches, Replay, resume_ply};
use crate::api::{Checkpoint, Error, proto};
use crate::game::{Position, Side};
use crate::solver::{self, Evaluation};
use crate::wire::{Repeated, Scan, Scanned, Size};

/// What an evaluated move keeps while it waits to be sent: its side and its evaluation.
pub(super) const EVALUATED_MOVE_BYTES: usize = size_of::<Side>() + size_of::<Evaluation>();

pub(super) struct Review;

impl Scan for proto::ReviewRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for Review {
    type Request = proto::ReviewRequest;
    type Reply = Batches<proto::ReviewResponse>;

    /// Each number in the array and as a boundary of the chain, and its evaluated move.
    /// A second thread needs 4 more bytes a move, which the moves' `i32`s have freed by then.
    const BYTES_PER_NUMBER: usize = 2 * cost::NUMBER + EVALUATED_MOVE_BYTES;

    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        let buffers = batch.buffers(size.numbers);
        Ok(evaluation_cost(size) + Cost::memory(buffers))
    }

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<Self::Reply, Error> {
        let batch = BatchSize::new(request.options.batch_size)?;
        let replay = answer(
            request.decode(work.checkpoint)?,
            work.spare_core,
            work.checkpoint,
        )?;
        Ok(Batches::new(replay, batch))
    }
}

pub(super) fn evaluation_cost(size: Size) -> Cost {
    Cost::linear(size, Review::BYTES_PER_NUMBER, 100)
}

pub(crate) fn answer(
    request: proto::ReviewRequest,
    spare_core: bool,
    checkpoint: Checkpoint,
) -> Result<Replay<proto::ReviewResponse>, Error> {
    let skipped = resume_ply(request.resume_after_ply, request.played.len())?;
    let heap_size = size_of_val(&request.nums[..]) + request.played.len() * EVALUATED_MOVE_BYTES;
    let sides = convert::sides(request.played)?;
    let position = Position::new(request.nums)?;
    if request.summary_only {
        let head = convert::summary(solver::try_summarize(
            &position, &sides, spare_core, checkpoint,
        )?);
        return Ok(Replay::new(head, std::iter::empty(), 0, 0));
    }
    let review = solver::try_review(&position, sides, spare_core, checkpoint)?;
    let head = convert::summary(review.summary());
    let moves = review.map(convert::reviewed_move);
    Ok(Replay::new(head, moves, skipped, heap_size))
}
