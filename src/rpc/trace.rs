//! Trace: optimal play, move by move.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Batches, Replay, resume_ply};
use super::{convert, review};
use crate::api::{Checkpoint, Error, proto};
use crate::game::Side;
use crate::solver;
use crate::wire::{Repeated, Scan, Scanned, Size};

/// A block of the line, with its length.
const BLOCK_BYTES: usize = 16;

pub(super) struct Trace;

impl Scan for proto::TraceRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for Trace {
    type Request = proto::TraceRequest;
    type Reply = Batches<proto::TraceResponse>;

    const BYTES_PER_NUMBER: usize = review::Review::BYTES_PER_NUMBER;

    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        let solving = match request.options.evaluate {
            true => review::evaluation_cost(size),
            false => line_cost(size),
        };
        Ok(solving + Cost::memory(batch.buffers(size.numbers)))
    }

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<Self::Reply, Error> {
        let batch = BatchSize::new(request.options.batch_size)?;
        let replay = answer(request.decode(work.checkpoint)?, work.checkpoint)?;
        Ok(Batches::new(replay, batch))
    }
}

/// The array, and at worst a block for each number.
pub(super) fn line_cost(size: Size) -> Cost {
    Cost::linear(size, cost::NUMBER + BLOCK_BYTES, 20)
}

pub(crate) fn answer(
    request: proto::TraceRequest,
    checkpoint: Checkpoint,
) -> Result<Replay<proto::TraceResponse>, Error> {
    let resume = resume_ply(request.resume_after_ply, request.nums.len())?;
    let skipped = resume.saturating_sub(request.played.len());
    let array_size = size_of_val(&request.nums[..]);
    let mut position = convert::position(request.nums, request.played)?;
    let head = convert::prediction(solver::try_predict(&position, checkpoint)?);
    let line = solver::try_trace(&position, checkpoint)?;
    if !request.evaluate {
        let heap_size = array_size + line.heap_size();
        let moves = line.map(|step| convert::played_move(step, None));
        return Ok(Replay::new(head, moves, skipped, heap_size));
    }
    let sides: Vec<Side> = line.map(|step| step.side).collect();
    let evaluations = solver::try_evaluate(&position, &sides, checkpoint)?;
    let heap_size = array_size + sides.len() * review::EVALUATED_MOVE_BYTES;
    let moves = (sides.into_iter().zip(evaluations))
        .map(move |(side, evaluation)| convert::played_move(position.take(side), Some(evaluation)));
    Ok(Replay::new(head, moves, skipped, heap_size))
}
