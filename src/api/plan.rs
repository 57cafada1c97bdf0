//! Turns a request's bytes into a plan: limits checked, cost known, nothing expanded yet.

use bytes::Bytes;
use prost::Message;

use super::answer::{self, Replay};
use super::encode::Short;
use super::proto::{self, batch_result::Outcome};
use super::reply::{BatchSize, Batches, Single};
use super::wire::{self, GameMessage, Scanned, Size};
use super::{Checkpoint, Cost, Error, Reply, convert, opening};
use crate::solver::{self, Algorithm};

const MAX_GAMES: usize = 10_000;

/// A method of the `GameAnalyzer` service.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rpc {
    Predict,
    BatchPredict,
    Trace,
    Review,
    Explain,
}

/// How large a request may be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_numbers: usize,
}

impl Limits {
    /// Unpacked, a number takes at most 11 bytes and a move 2. The rest is for
    /// the other fields, and for the keys and lengths of a full batch.
    pub(crate) fn max_bytes(self) -> usize {
        13 * self.max_numbers + (1 << 20)
    }

    fn check(self, size: Size) -> Result<(), Error> {
        Error::check_size(size.numbers, "numbers", self.max_numbers)
    }

    fn scan<M: GameMessage>(
        self,
        bytes: Bytes,
        checkpoint: Checkpoint,
    ) -> Result<Scanned<M>, Error> {
        let request = Scanned::new(bytes, checkpoint)?;
        self.check(request.size)?;
        request.size.check_moves()?;
        Ok(request)
    }
}

type Work = dyn FnOnce(Checkpoint, bool) -> Result<Box<dyn Reply>, Error> + Send;

/// The work that answers a request, and what it will take.
pub(crate) struct Plan {
    pub(crate) cost: Cost,
    work: Box<Work>,
}

impl Plan {
    pub(crate) fn new(
        rpc: Rpc,
        bytes: Bytes,
        limits: Limits,
        checkpoint: Checkpoint,
    ) -> Result<Self, Error> {
        match rpc {
            Rpc::Predict => predict(limits.scan(bytes, checkpoint)?),
            Rpc::BatchPredict => batch_predict(bytes, limits, checkpoint),
            Rpc::Trace => trace(limits.scan(bytes, checkpoint)?),
            Rpc::Review => review(limits.scan(bytes, checkpoint)?),
            Rpc::Explain => explain(limits.scan(bytes, checkpoint)?),
        }
    }

    /// With a `spare_core`, the work may use a second thread.
    pub(crate) fn run(
        self,
        checkpoint: Checkpoint,
        spare_core: bool,
    ) -> Result<Box<dyn Reply>, Error> {
        (self.work)(checkpoint, spare_core)
    }

    fn single<R: Message>(
        cost: Cost,
        work: impl FnOnce(Checkpoint, bool) -> Result<R, Error> + Send + 'static,
    ) -> Self {
        let work: Box<Work> = Box::new(|checkpoint, spare_core| {
            Ok(Box::new(Single::new(&work(checkpoint, spare_core)?)))
        });
        Self { cost, work }
    }

    fn stream<M: GameMessage, Head: Message + 'static, Move: Short + 'static>(
        request: Scanned<M>,
        batch: BatchSize,
        mut cost: Cost,
        answer: fn(M, Checkpoint) -> Result<Replay<Head, Move>, Error>,
    ) -> Self {
        cost.bytes += batch.buffers(request.size.numbers);
        let work: Box<Work> = Box::new(move |checkpoint, _| {
            let replay = answer(request.decode(checkpoint)?, checkpoint)?;
            Ok(Box::new(Batches::new(replay, batch)))
        });
        Self { cost, work }
    }
}

fn predict(request: Scanned<proto::PredictRequest>) -> Result<Plan, Error> {
    let algorithm = convert::algorithm(request.options.algorithm)?;
    algorithm.check(request.size.numbers - request.size.moves)?;
    let is_opening = request.size.moves == 0 && algorithm == Algorithm::Linear;
    let cost = Cost::predict(request.size, algorithm);
    Ok(Plan::single(cost, move |checkpoint, spare_core| {
        let prediction = Some(match is_opening {
            true => opening::predict(&request, checkpoint, spare_core)?,
            false => answer::predict(request.decode(checkpoint)?, checkpoint)?,
        });
        Ok(proto::PredictResponse { prediction })
    }))
}

fn batch_predict(bytes: Bytes, limits: Limits, checkpoint: Checkpoint) -> Result<Plan, Error> {
    let (mut games, mut total) = (0, Size::default());
    wire::each_game(&bytes, checkpoint, |game| {
        games += 1;
        total.numbers += game.size.numbers;
        // A game with too many moves fails without being expanded.
        total.moves += game.size.moves.min(game.size.numbers);
        Error::check_size(games, "or more games", MAX_GAMES)
    })?;
    limits.check(total)?;
    Ok(Plan::single(
        Cost::batch(total, games),
        move |checkpoint, _| {
            let mut results = Vec::with_capacity(games);
            wire::each_game(&bytes, checkpoint, |game| {
                let predicted = (game.decode(checkpoint))
                    .and_then(|game| answer::predict(game.into(), checkpoint));
                let outcome = Some(match predicted {
                    Ok(prediction) => Outcome::Prediction(prediction),
                    Err(error @ (Error::Game(_) | Error::InvalidSide { .. })) => {
                        Outcome::Failure(error.into())
                    }
                    Err(error) => return Err(error),
                });
                results.push(proto::BatchResult { outcome });
                Ok(())
            })?;
            Ok(proto::BatchPredictResponse { results })
        },
    ))
}

fn trace(request: Scanned<proto::TraceRequest>) -> Result<Plan, Error> {
    let batch = BatchSize::new(request.options.batch_size)?;
    let cost = if request.options.evaluate {
        Cost::evaluation(request.size)
    } else {
        Cost::trace(request.size)
    };
    Ok(Plan::stream(request, batch, cost, answer::trace))
}

fn review(request: Scanned<proto::ReviewRequest>) -> Result<Plan, Error> {
    let batch = BatchSize::new(request.options.batch_size)?;
    let cost = Cost::evaluation(request.size);
    Ok(Plan::stream(request, batch, cost, answer::review))
}

fn explain(request: Scanned<proto::ExplainRequest>) -> Result<Plan, Error> {
    solver::check_explainable(request.size.numbers)?;
    Ok(Plan::single(
        Cost::explain(request.size),
        |checkpoint, _| answer::explain(request.decode(checkpoint)?),
    ))
}
