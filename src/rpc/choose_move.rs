//! ChooseMove: the next move, as an opponent of some strength makes it.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    predict,
    reply::{Reply, Single},
    validate,
};
use crate::api::{Error, proto};
use crate::game::Side;
use crate::solver::{self, Extremes, Level};
use crate::wire::{Repeated, Scan, Scanned, messages};

impl Scan for proto::ChooseMoveRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for proto::ChooseMoveRequest {
    /// At worst two predictions, one after the other.
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        level(request.options.level)?;
        let Cost { bytes, steps } = predict::fusion_cost(request.size);
        let steps = 2 * steps;
        Ok(Cost { bytes, steps })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        answer(request, work).map(Single::new)
    }
}

fn answer(
    request: Scanned<proto::ChooseMoveRequest>,
    work: &Work,
) -> Result<proto::ChooseMoveResponse, Error> {
    let (level, seed) = (level(request.options.level)?, request.options.seed);
    let (numbers, extremes) = (request.size.numbers, Extremes::default());
    let mut position = if request.size.moves == 0 {
        predict::condense::<2>(&request, work, |nums| extremes.add(nums))?.into_position()?
    } else {
        let request = request.decode(work.checkpoint)?;
        extremes.add(&request.nums);
        validate::position(request.nums, request.played)?
    };
    let before = solver::try_predict(&position, work.checkpoint)?;
    let choice = before.next.ok_or(Error::GameOver)?;
    let mut step = position.take(level.choose(&position, choice, &extremes, seed));
    if step.side == Side::Right {
        step.index += numbers - position.nums().len();
    }
    let after = solver::try_predict(&position, work.checkpoint)?;
    Ok(proto::ChooseMoveResponse {
        chosen_move: Some(messages::played_move(step, Some(choice.evaluation))),
        prediction: Some(messages::prediction(after)),
    })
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

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::game::Position;

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn one_thread_and_two_agree_with_the_library(
            nums in prop_oneof![4 => vec(-2..=2i64, 1..14), 1 => vec(-200..=200i64, 1..3_000)],
            (strength, seed) in (1..=6, any::<u64>()),
        ) {
            let mut position = Position::new(nums.clone()).unwrap();
            let evaluation = crate::predict(&position).next.map(|it| it.evaluation);
            let step = position.take(crate::choose_move(&position, level(strength).unwrap(), seed).unwrap());
            let expected = proto::ChooseMoveResponse {
                chosen_move: Some(messages::played_move(step, evaluation)),
                prediction: Some(messages::prediction(crate::predict(&position))),
            };
            let request = proto::ChooseMoveRequest { nums, played: Vec::new(), level: strength, seed };
            for spare_core in [false, true] {
                let scanned = Scanned::new(request.encode_to_vec().into(), &|| Ok(())).unwrap();
                let work = Work { checkpoint: &|| Ok(()), spare_core, reserve: &mut |_| Ok(()) };
                prop_assert_eq!(answer(scanned, &work), Ok(expected));
            }
        }
    }
}
