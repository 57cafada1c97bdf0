//! TraceVariant: a game in a circle or with a greedy player, move by move.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Replay, resume_ply};
use super::{reply::Reply, trace};
use crate::api::{Checkpoint, Error, proto};
use crate::game::{Scores, Side};
use crate::solver::{self, Shape, Strategy};
use crate::wire::{MoveStream, Moves, Repeated, Scan, Scanned, messages};

/// A circle's array, and its window: 8 for the sums, 8 for the pieces' ends, and 20 for the valley.
/// Against a greedy player, the array written twice and its rows take less.
const BYTES_PER_NUMBER: usize = cost::NUMBER + 36;

impl Scan for proto::TraceVariantRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] =
        &[(1, Repeated::Numbers(|request| &mut request.nums))];
}

impl Rpc for proto::TraceVariantRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        let (shape, strategies @ [one, two]) = variant(&request.options)?;
        solver::check_variant(size.numbers, shape, strategies)?;
        let solving = match (shape, one) {
            _ if one != two => Cost::linear(size, BYTES_PER_NUMBER, size.numbers),
            (Shape::Circle, Strategy::Best) => Cost::linear(size, BYTES_PER_NUMBER, 100),
            _ => trace::line_cost(size) + Cost::linear(size, size_of::<Side>(), 10),
        };
        Ok(solving + Cost::memory(batch.buffers::<Moves>(size.numbers)))
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let batch = BatchSize::new(request.options.batch_size)?;
        let end = request.size.numbers;
        let (outcome, moves) = answer(request.decode(work.checkpoint)?, work.checkpoint)?;
        Ok(Replay::new(
            ("outcome", messages::outcome(outcome)),
            moves,
            end,
            batch,
        ))
    }
}

pub(crate) fn answer(
    request: proto::TraceVariantRequest,
    checkpoint: Checkpoint,
) -> Result<(Scores, Moves), Error> {
    let (shape, strategies) = variant(&request)?;
    let skipped = resume_ply(request.resume_after_ply, request.nums.len())?;
    let game = solver::try_trace_variant(request.nums, shape, strategies, checkpoint)?;
    let outcome = game.outcome();
    let mut moves = match request.outcome_only {
        true => Moves::None,
        false => Moves::Variant(game),
    };
    moves.skip(skipped);
    Ok((outcome, moves))
}

fn variant(request: &proto::TraceVariantRequest) -> Result<(Shape, [Strategy; 2]), Error> {
    let shape = match proto::Shape::try_from(request.shape) {
        Ok(proto::Shape::Unspecified | proto::Shape::Row) => Shape::Row,
        Ok(proto::Shape::Circle) => Shape::Circle,
        Err(_) => return Err(Error::UnknownVariant("shape", request.shape)),
    };
    let strategy = |field, value| match proto::Strategy::try_from(value) {
        Ok(proto::Strategy::Unspecified | proto::Strategy::Best) => Ok(Strategy::Best),
        Ok(proto::Strategy::Greedy) => Ok(Strategy::Greedy),
        Err(_) => Err(Error::UnknownVariant(field, value)),
    };
    let one = strategy("player_one", request.player_one)?;
    Ok((shape, [one, strategy("player_two", request.player_two)?]))
}
