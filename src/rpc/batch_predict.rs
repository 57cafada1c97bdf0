//! BatchPredict: many games, of which a bad one fails alone.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    predict,
    reply::{Reply, Single},
};
use crate::api::proto::batch_result::Outcome;
use crate::api::{Checkpoint, Error, proto};
use crate::wire::{Repeated, Scan, Scanned, messages};

/// A game's counts, and its result as a message, encoded and compressed, with room for growth.
const GAME_BYTES: usize = 1024;

pub(super) struct BatchPredict;

impl Scan for proto::BatchPredictRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[(1, Repeated::Games)];
}

impl Rpc for BatchPredict {
    type Request = proto::BatchPredictRequest;

    const BYTES_PER_NUMBER: usize = predict::Predict::BYTES_PER_NUMBER;

    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error> {
        let games = request.size.games;
        let (bytes, steps) = (games * GAME_BYTES, games * 1_000);
        Ok(predict::fusion_cost(request.size) + Cost { bytes, steps })
    }

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<impl Reply, Error> {
        let games = request.games(work.checkpoint)?.into_iter();
        let results = games.map(|game| result(game, work.checkpoint));
        let results = results.collect::<Result<_, _>>()?;
        Ok(Single::new(proto::BatchPredictResponse { results }))
    }
}

fn result(game: Scanned<proto::Game>, checkpoint: Checkpoint) -> Result<proto::BatchResult, Error> {
    checkpoint()?;
    let game = game.decode(checkpoint);
    let outcome = Some(
        match game.and_then(|game| predict::answer(game.into(), checkpoint)) {
            Ok(prediction) => Outcome::Prediction(messages::prediction(prediction)),
            Err(error @ (Error::Game(_) | Error::InvalidSide { .. })) => {
                Outcome::Failure(error.into())
            }
            Err(error) => return Err(error),
        },
    );
    Ok(proto::BatchResult { outcome })
}
