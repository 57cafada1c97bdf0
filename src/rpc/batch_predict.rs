//! BatchPredict: many games, of which a bad one fails alone.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    many_games, predict,
    reply::{Reply, Single},
};
use crate::api::proto::batch_result::Outcome;
use crate::api::{Error, proto};
use crate::wire::{Repeated, Scan, Scanned, messages};

/// A game's counts, and its result as a message, encoded and compressed, with room for growth.
const GAME_BYTES: usize = 1024;

impl Scan for proto::BatchPredictRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[(1, Repeated::Games)];
}

impl Rpc for proto::BatchPredictRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let games = request.size.games;
        let (bytes, steps) = (games * GAME_BYTES, games * 1_000);
        Ok(predict::fusion_cost(request.size) + many_games::memory(games) + Cost { bytes, steps })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let mut results = vec![proto::BatchResult::default(); request.size.games];
        let mut failures = Vec::new();
        many_games::predict_each(
            &request,
            work.checkpoint,
            |index, it| {
                results[index].outcome = Some(Outcome::Prediction(messages::prediction(it)))
            },
            |index, error| match error {
                Error::Game(_) | Error::InvalidSide { .. } => {
                    failures.push((index, error));
                    Ok(())
                }
                _ => Err(error),
            },
        )?;
        for (index, error) in failures {
            results[index].outcome = Some(Outcome::Failure(error.into()));
        }
        Ok(Single::new(proto::BatchPredictResponse { results }))
    }
}
