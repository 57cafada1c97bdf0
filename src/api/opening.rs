//! Predicts a game from its start while it is decoded, so that its array is never built.

use std::{panic, thread};

use super::wire::{Part, Scanned};
use super::{Checkpoint, Error, convert, proto};
use crate::solver::Predictor;

pub(super) fn predict(
    request: &Scanned<proto::PredictRequest>,
    checkpoint: Checkpoint,
    spare_core: bool,
) -> Result<proto::Prediction, Error> {
    let fuse = |part| {
        let mut predictor = Predictor::with_capacity(request.size.numbers);
        request.read(part, checkpoint, |nums| predictor.extend(nums), |_| {})?;
        Ok::<_, Error>(predictor)
    };
    let predictor = thread::scope(|scope| {
        let spawn = || thread::Builder::new().spawn_scoped(scope, || fuse(Part::SecondHalf));
        let Some(Ok(helper)) = spare_core.then(spawn) else {
            return fuse(Part::Whole);
        };
        let mut predictor = fuse(Part::FirstHalf)?;
        predictor.append(
            &helper
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))?,
        );
        Ok(predictor)
    })?;
    Ok(convert::prediction(predictor.finish()?))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::api::answer;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn one_thread_and_two_agree_with_the_built_array(
            nums in prop_oneof![vec(-2..=2i64, 0..12), vec(-200..=200i64, 0..5_000), vec(any::<i64>(), 0..4)],
        ) {
            let request = proto::PredictRequest { nums, ..Default::default() };
            let scanned = Scanned::new(request.encode_to_vec().into(), &|| Ok(())).unwrap();
            let expected = answer::predict(request, &|| Ok(()));
            for spare_core in [false, true] {
                prop_assert_eq!(&predict(&scanned, &|| Ok(()), spare_core), &expected);
            }
        }
    }
}
