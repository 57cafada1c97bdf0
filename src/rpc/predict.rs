//! Predict: who wins under optimal play, and with which move.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::{
    reply::{Reply, Single},
    validate,
};
use crate::api::{Checkpoint, Error, proto};
use crate::solver::{self, Algorithm, Condensed, Prediction};
use crate::wire::{Part, Repeated, Scan, Scanned, Size, messages};

/// The array and its valley, or the valleys of two halves and of the whole.
const BYTES_PER_NUMBER: usize = 2 * cost::NUMBER;

impl Scan for proto::PredictRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for proto::PredictRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let algorithm = parse_algorithm(request.options.algorithm)?;
        let left = request.size.numbers - request.size.moves;
        algorithm.check(left)?;
        let (bytes, steps) = match algorithm {
            Algorithm::Linear => (0, 0),
            Algorithm::Minimax => (0, 8 << left),
            Algorithm::Memoized => (8 * left * (left + 8), 10 * left * left),
            Algorithm::Table => (4 * left * (left + 16), 4 * left * left),
            Algorithm::RollingRow => (0, left * left),
        };
        Ok(fusion_cost(request.size) + Cost { bytes, steps })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let algorithm = parse_algorithm(request.options.algorithm)?;
        let prediction = match (request.size.moves, algorithm) {
            (0, Algorithm::Linear) => condense(&request, work, |_| {})?.predict()?,
            _ => answer(request.decode(work.checkpoint)?, work.checkpoint)?,
        };
        Ok(Single::new(response(prediction)))
    }
}

pub(super) fn fusion_cost(size: Size) -> Cost {
    Cost::linear(size, BYTES_PER_NUMBER, 10)
}

pub(crate) fn answer(
    request: proto::PredictRequest,
    checkpoint: Checkpoint,
) -> Result<Prediction, Error> {
    let algorithm = parse_algorithm(request.algorithm)?;
    let position = validate::position(request.nums, request.played)?;
    solver::try_predict_with(&position, algorithm, checkpoint)
}

pub(crate) fn response(prediction: Prediction) -> proto::PredictResponse {
    let prediction = Some(messages::prediction(prediction));
    proto::PredictResponse { prediction }
}

fn parse_algorithm(value: i32) -> Result<Algorithm, Error> {
    Ok(match proto::Algorithm::try_from(value) {
        Ok(proto::Algorithm::Unspecified | proto::Algorithm::Linear) => Algorithm::Linear,
        Ok(proto::Algorithm::Minimax) => Algorithm::Minimax,
        Ok(proto::Algorithm::Memoized) => Algorithm::Memoized,
        Ok(proto::Algorithm::Table) => Algorithm::Table,
        Ok(proto::Algorithm::RollingRow) => Algorithm::RollingRow,
        Err(_) => return Err(Error::UnknownAlgorithm(value)),
    })
}

/// Fuses a game without moves while it is decoded, so that its array is never built. `inspect` sees each part of it.
pub(super) fn condense<const ENDS: usize>(
    request: &Scanned<impl Scan>,
    work: &Work,
    inspect: impl Fn(&[i64]) + Sync,
) -> Result<Condensed<ENDS>, Error> {
    let checkpoint = work.checkpoint;
    let fuse = |part| {
        let mut game = Condensed::with_capacity(request.size.numbers);
        request.read(part, checkpoint, |_, nums| {
            inspect(nums);
            game.extend(nums);
            Ok(())
        })?;
        Ok(game)
    };
    if !work.spare_core {
        return fuse(Part::Whole);
    }
    let (early, late) = solver::side_by_side(|| fuse(Part::FirstHalf), || fuse(Part::SecondHalf));
    let mut game = early?;
    game.append(&late?);
    Ok(game)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn one_thread_and_two_agree_with_the_built_array(
            nums in prop_oneof![vec(-2..=2i64, 0..12), vec(-200..=200i64, 0..5_000), vec(any::<i64>(), 0..4)],
        ) {
            let request = proto::PredictRequest { nums, ..Default::default() };
            let scanned = Scanned::<proto::PredictRequest>::new(request.encode_to_vec().into(), &|| Ok(())).unwrap();
            let expected = answer(request, &|| Ok(()));
            for spare_core in [false, true] {
                let work = Work { checkpoint: &|| Ok(()), spare_core, reserve: &mut |_| Ok(()) };
                let game = condense(&scanned, &work, |_| {}).unwrap();
                prop_assert_eq!(&game.predict().map_err(Error::from), &expected);
            }
        }
    }
}
