//! ChooseMove: the next move, as an opponent of some strength makes it.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    predict,
    reply::{Reply, Single},
    validate,
};
use crate::api::{Error, proto};
use crate::solver::{self, Level};
use crate::wire::{Repeated, Scan, Scanned, messages};

pub(super) struct ChooseMove;

impl Scan for proto::ChooseMoveRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for ChooseMove {
    type Request = proto::ChooseMoveRequest;

    const BYTES_PER_NUMBER: usize = predict::Predict::BYTES_PER_NUMBER;

    /// Two predictions, one after the other.
    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error> {
        level(request.options.level)?;
        let Cost { bytes, steps } = predict::fusion_cost(request.size);
        let steps = 2 * steps;
        Ok(Cost { bytes, steps })
    }

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<impl Reply, Error> {
        let request = request.decode(work.checkpoint)?;
        let mut position = validate::position(request.nums, request.played)?;
        let before = solver::try_predict(&position, work.checkpoint)?;
        let choice = before.next.ok_or(Error::GameOver)?;
        let step = position.take(level(request.level)?.choose(&position, choice, request.seed));
        let after = solver::try_predict(&position, work.checkpoint)?;
        Ok(Single::new(proto::ChooseMoveResponse {
            chosen_move: Some(messages::played_move(step, Some(choice.evaluation))),
            prediction: Some(messages::prediction(after)),
        }))
    }
}

fn level(value: i32) -> Result<Level, Error> {
    Ok(match proto::Level::try_from(value) {
        Ok(proto::Level::Beginner) => Level::Beginner,
        Ok(proto::Level::Easy) => Level::Easy,
        Ok(proto::Level::Medium) => Level::Medium,
        Ok(proto::Level::Hard) => Level::Hard,
        Ok(proto::Level::Unspecified | proto::Level::Perfect) => Level::Perfect,
        Ok(proto::Level::Greedy) => Level::Greedy,
        Err(_) => return Err(Error::UnknownLevel(value)),
    })
}
