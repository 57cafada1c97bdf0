//! Trace: optimal play, move by move.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Replay, resume_ply};
use super::{reply::Reply, review, validate};
use crate::api::{Checkpoint, Error, proto};
use crate::solver::{self, EvaluatedMoves, Prediction};
use crate::wire::{MoveStream, Moves, Repeated, Scan, Scanned, Size, messages};

/// A block of the line, with its length.
const BLOCK_BYTES: usize = 16;

impl Scan for proto::TraceRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for proto::TraceRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        let solving = match request.options.evaluate {
            true => review::evaluation_cost(size),
            false => line_cost(size),
        };
        Ok(solving + Cost::memory(batch.buffers::<Moves>(size.numbers)))
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let batch = BatchSize::new(request.options.batch_size)?;
        let end = request.size.numbers;
        let (prediction, moves) = answer(request.decode(work.checkpoint)?, work.checkpoint)?;
        let head = ("prediction", messages::prediction(prediction));
        Ok(Replay::new(head, moves, end, batch))
    }
}

/// The array, and at worst a block for each number.
pub(super) fn line_cost(size: Size) -> Cost {
    Cost::linear(size, cost::NUMBER + BLOCK_BYTES, 20)
}

pub(crate) fn answer(
    request: proto::TraceRequest,
    checkpoint: Checkpoint,
) -> Result<(Prediction, Moves), Error> {
    let resume = resume_ply(request.resume_after_ply, request.nums.len())?;
    let position = validate::position(request.nums, request.played)?;
    let prediction = solver::try_predict(&position, checkpoint)?;
    let mut moves = match request.evaluate {
        true => Moves::Evaluated(EvaluatedMoves::of_line(&position, checkpoint)?),
        false => Moves::Line(solver::try_trace(&position, checkpoint)?),
    };
    moves.skip(resume.saturating_sub(position.ply()));
    Ok((prediction, moves))
}
