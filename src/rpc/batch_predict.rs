//! BatchPredict: many games, of which a bad one fails alone.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    predict,
    reply::{Reply, Single},
};
use crate::api::proto::batch_result::Outcome;
use crate::api::{Error, proto};
use crate::solver::Batch;
use crate::wire::{Repeated, Scan, Scanned, messages};

/// A game's counts, and its result as a message, encoded and compressed, with room for growth.
const GAME_BYTES: usize = 1024;

impl Scan for proto::BatchPredictRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[(1, Repeated::Games)];
}

impl Rpc for proto::BatchPredictRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let games = request.size.games;
        let (bytes, steps) = (games * GAME_BYTES + Batch::memory(games), games * 1_000);
        Ok(predict::fusion_cost(request.size) + Cost { bytes, steps })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let mut batch = Batch::with_capacity(request.size.games);
        let mut results = Vec::with_capacity(request.size.games);
        request.each_game(work.checkpoint, |_, game| {
            let outcome = match predict::add_to_batch(&mut batch, game, work.checkpoint) {
                Ok(()) => None,
                Err(error @ (Error::Game(_) | Error::InvalidSide { .. })) => {
                    Some(Outcome::Failure(error.into()))
                }
                Err(error) => return Err(error),
            };
            results.push(proto::BatchResult { outcome });
            Ok(())
        })?;
        let solved = results.iter_mut().filter(|it| it.outcome.is_none());
        for (result, prediction) in solved.zip(batch.finish()) {
            result.outcome = Some(Outcome::Prediction(messages::prediction(prediction)));
        }
        Ok(Single::new(proto::BatchPredictResponse { results }))
    }
}
