//! What each decoded request is answered with. The server and the command line share these.

use super::{Checkpoint, Error, convert, proto};
use crate::game::{Position, Side};
use crate::solver::{self, Evaluation};

/// The content of a stream: what its first response opens with, and its
/// moves, which are made as they are asked for.
pub(crate) struct Replay<Head, Move> {
    pub(crate) head: Head,
    pub(crate) moves: Box<dyn ExactSizeIterator<Item = Move> + Send>,
    /// The bytes that `moves` holds until it is dropped.
    pub(crate) heap_size: usize,
}

pub(crate) type TraceReplay = Replay<proto::Prediction, proto::Move>;
pub(crate) type ReviewReplay = Replay<proto::ReviewSummary, proto::ReviewedMove>;

impl<Head, Move> Replay<Head, Move> {
    /// Skips `skipped` moves now, while the caller still has a compute slot.
    fn new(
        head: Head,
        mut moves: impl ExactSizeIterator<Item = Move> + Send + 'static,
        skipped: usize,
        heap_size: usize,
    ) -> Self {
        moves.by_ref().take(skipped).for_each(drop);
        let moves = Box::new(moves);
        Self {
            head,
            moves,
            heap_size,
        }
    }
}

/// What an evaluated move takes: its side and its evaluation.
const EVALUATED_MOVE_BYTES: usize = size_of::<Side>() + size_of::<Evaluation>();

pub(crate) fn predict(
    request: proto::PredictRequest,
    checkpoint: Checkpoint,
) -> Result<proto::Prediction, Error> {
    let algorithm = convert::algorithm(request.algorithm)?;
    let position = position(request.nums, request.played)?;
    solver::try_predict_with(&position, algorithm, checkpoint).map(convert::prediction)
}

pub(crate) fn trace(
    request: proto::TraceRequest,
    checkpoint: Checkpoint,
) -> Result<TraceReplay, Error> {
    let resume = resume_ply(request.resume_after_ply, request.nums.len())?;
    let skipped = resume.saturating_sub(request.played.len());
    let array_size = size_of_val(&request.nums[..]);
    let mut position = position(request.nums, request.played)?;
    let head = convert::prediction(solver::try_predict(&position, checkpoint)?);
    let line = solver::try_trace(&position, checkpoint)?;
    if !request.evaluate {
        let heap_size = array_size + line.heap_size();
        let moves = line.map(|step| convert::played_move(step, None));
        return Ok(Replay::new(head, moves, skipped, heap_size));
    }
    let sides: Vec<Side> = line.map(|step| step.side).collect();
    let evaluations = solver::try_evaluate(&position, &sides, checkpoint)?;
    let heap_size = array_size + sides.len() * EVALUATED_MOVE_BYTES;
    let moves = (sides.into_iter().zip(evaluations))
        .map(move |(side, evaluation)| convert::played_move(position.take(side), Some(evaluation)));
    Ok(Replay::new(head, moves, skipped, heap_size))
}

pub(crate) fn review(
    request: proto::ReviewRequest,
    checkpoint: Checkpoint,
) -> Result<ReviewReplay, Error> {
    let skipped = resume_ply(request.resume_after_ply, request.played.len())?;
    let heap_size = size_of_val(&request.nums[..]) + request.played.len() * EVALUATED_MOVE_BYTES;
    let sides = convert::sides(request.played)?;
    let position = Position::new(request.nums)?;
    if request.summary_only {
        let head = convert::summary(solver::try_summarize(&position, &sides, checkpoint)?);
        return Ok(Replay::new(head, std::iter::empty(), 0, 0));
    }
    let review = solver::try_review(&position, sides, checkpoint)?;
    let head = convert::summary(review.summary());
    let moves = review.map(convert::reviewed_move);
    Ok(Replay::new(head, moves, skipped, heap_size))
}

pub(crate) fn explain(request: proto::ExplainRequest) -> Result<proto::ExplainResponse, Error> {
    let position = Position::new(request.nums)?;
    let rows = solver::explain(&position)?;
    Ok(proto::ExplainResponse {
        prediction: Some(convert::prediction(solver::predict(&position))),
        rows: rows
            .into_iter()
            .map(|leads| proto::TableRow { leads })
            .collect(),
    })
}

fn position(nums: Vec<i64>, played: Vec<i32>) -> Result<Position, Error> {
    let sides = convert::sides(played)?;
    Ok(Position::new(nums)?.after(&sides)?)
}

fn resume_ply(ply: i32, bound: usize) -> Result<usize, Error> {
    let valid = usize::try_from(ply).ok().filter(|&ply| ply <= bound);
    valid.ok_or(Error::InvalidResumePly { ply, bound })
}
