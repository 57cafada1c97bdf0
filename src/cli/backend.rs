//! Where answers come from: this process, or a server. Both give the same messages,
//! since this process calls the RPC's own `answer`.

use std::iter;

use anyhow::Result;

use super::game::{Array, Long};
use super::remote::{Remote, Server};
use super::report::refusal;
use super::{Stream, progress::Progress};
use crate::api::{Error, GO_ON, proto};
use crate::game::{Decimal, DecimalMove, DecimalPosition, Position, Side};
use crate::rpc::{self, Reply, Work, solve::Solve};
use crate::solver::{DecimalTrace, Solution};
use crate::wire::{MAX_GAMES, Moves, Scan, Scanned, messages};

/// Numbers in a part of an upload. Even of the longest decimals, that is under 1 MB.
const PART_LENGTH: usize = 20_000;
/// The most that a game may grow to in this process, so that an endless one is refused.
const MAX_GROWTH: usize = 2 << 30;

pub(super) struct Backend(Option<Remote>);

impl Backend {
    pub(super) fn new(server: &Server) -> Result<Self> {
        Remote::connect(server).map(Self)
    }

    pub(super) fn predict(&self, request: proto::PredictRequest) -> Result<proto::PredictResponse> {
        let _progress = Progress::spinner("solving");
        match &self.0 {
            Some(remote) => Ok(proto::PredictResponse {
                prediction: Some(remote.wait(remote.client.predict(request))?),
            }),
            None => {
                (rpc::predict::answer(request, GO_ON).map(rpc::predict::response)).map_err(refusal)
            }
        }
    }

    pub(super) fn explain(&self, request: proto::ExplainRequest) -> Result<proto::ExplainResponse> {
        match &self.0 {
            Some(remote) => remote.wait(remote.client.explain(request)),
            None => rpc::explain::answer(request).map_err(refusal),
        }
    }

    /// Explain's blocks and fusions. In this process, the game may have any length.
    pub(super) fn why(&self, request: proto::ExplainRequest) -> Result<proto::ExplainResponse> {
        if self.0.is_some() {
            return self.explain(request);
        }
        let position = Position::new(request.nums).map_err(|it| refusal(Error::from(it)))?;
        Ok(rpc::explain::without_table(&position))
    }

    pub(super) fn deal(&self, request: proto::DealRequest) -> Result<proto::DealResponse> {
        match &self.0 {
            Some(remote) => remote.wait(remote.client.deal(request)),
            None => rpc::deal::answer(request, GO_ON).map_err(refusal),
        }
    }

    pub(super) fn trace(
        &self,
        request: proto::TraceRequest,
    ) -> Result<(proto::Prediction, Stream<'_, proto::Move>)> {
        let _progress = Progress::spinner("solving");
        if let Some(remote) = &self.0 {
            return remote.replay(remote.client.trace(request));
        }
        let (prediction, moves) = rpc::trace::answer(request, GO_ON).map_err(refusal)?;
        Ok((messages::prediction(prediction), played_moves(moves)))
    }

    pub(super) fn is_remote(&self) -> bool {
        self.0.is_some()
    }

    /// The line of any numbers. A server is asked through Solve, which takes any count of them.
    pub(super) fn trace_any(
        &self,
        mut position: DecimalPosition,
    ) -> Result<(proto::Solution, Box<dyn Iterator<Item = DecimalMove>>)> {
        let _progress = Progress::spinner("solving");
        let Some(remote) = &self.0 else {
            let (solution, moves) = DecimalTrace::new(position, GO_ON).map_err(refusal)?;
            return Ok((messages::solution(solution), Box::new(moves)));
        };
        // The line is the same without the point.
        let units = Vec::from_iter(position.remaining().iter().map(|&it| Decimal::new(it, 0)));
        let solved = remote.wait(remote.client.solve(&units))?;
        let sides = Vec::from_iter(solved.moves().map(|step| match step.side {
            proto::Side::Left => Side::Left,
            _ => Side::Right,
        }));
        let mut end = position.clone();
        sides.iter().for_each(|&side| _ = end.take(side));
        let solution = Solution::new(end.scores, end.places, end.nums().len() as u64);
        let moves = sides.into_iter().map(move |side| position.take(side));
        Ok((messages::solution(solution), Box::new(moves)))
    }

    pub(super) fn trace_variant(
        &self,
        request: proto::TraceVariantRequest,
    ) -> Result<(proto::Outcome, Stream<'_, proto::Move>)> {
        let _progress = Progress::spinner("solving");
        if let Some(remote) = &self.0 {
            return remote.replay(remote.client.trace_variant(request));
        }
        let (outcome, moves) = rpc::trace_variant::answer(request, GO_ON).map_err(refusal)?;
        Ok((messages::outcome(outcome), played_moves(moves)))
    }

    pub(super) fn review(
        &self,
        request: proto::ReviewRequest,
    ) -> Result<(proto::ReviewSummary, Stream<'_, proto::ReviewedMove>)> {
        let _progress = Progress::spinner("solving");
        if let Some(remote) = &self.0 {
            return remote.replay(remote.client.review(request));
        }
        let (summary, moves) = rpc::review::answer(request, false, GO_ON).map_err(refusal)?;
        let moves = moves.into_iter().flatten().map(messages::reviewed_move);
        Ok((messages::summary(summary), Box::new(moves.map(Ok))))
    }

    /// Hands `write` the table, as Arrow streams.
    pub(super) fn export(
        &self,
        games: Vec<proto::Game>,
        content: proto::Content,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        if let Some(remote) = &self.0 {
            let mut parts = remote.iterate(remote.client.export(games, content));
            return parts.try_for_each(|part| write(&part?.arrow_stream));
        }
        let (count, mut games) = (games.len(), games.into_iter());
        for first_game in (0..count.max(1)).step_by(MAX_GAMES) {
            let request = proto::ExportRequest {
                games: games.by_ref().take(MAX_GAMES).collect(),
                content: content.into(),
                skip_rows: 0,
                first_game: first_game.try_into()?,
            };
            let rows = rpc::export::answer(scanned(&request)?, GO_ON).map_err(refusal)?;
            responses(rows, |rows| rows.next_response(GO_ON))
                .try_for_each(|response| write(&response?.arrow_stream))?;
        }
        Ok(())
    }

    pub(super) fn solve(&self, game: Long) -> Result<Stream<'_, proto::SolveResponse>> {
        let _progress = Progress::spinner("solving");
        let mut stream = match game {
            Long::Stream(stream) => stream,
            Long::Whole(game) => {
                return Ok(match &self.0 {
                    Some(remote) => remote.solve_with_retries(|| parts(&game.nums).map(Ok))?,
                    None => solve_here(parts(&game.nums).map(Ok))?,
                });
            }
        };
        let parts = stream.by_ref().flat_map(|nums| match nums {
            Ok(nums) => parts(&nums).map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        Ok(match &self.0 {
            Some(remote) => remote.solve_once(parts)?,
            None => solve_here(parts)?,
        })
    }
}

fn played_moves(mut moves: Moves) -> Stream<'static, proto::Move> {
    Box::new(iter::from_fn(move || {
        let mut next = None;
        moves.take(1, |step| next = Some(step.played()));
        next.map(|(played, choice)| Ok(messages::played_move(played, choice)))
    }))
}

fn solve_here(
    parts: impl Iterator<Item = Result<proto::SolveRequest>>,
) -> Result<Stream<'static, proto::SolveResponse>> {
    let mut solve = Solve::default();
    for part in parts {
        let mut held = solve.memory();
        let mut work = Work {
            checkpoint: GO_ON,
            spare_core: false,
            reserve: &mut |more| {
                held += more;
                Error::check_size(held, "bytes of memory", MAX_GROWTH)
            },
        };
        solve.add(&scanned(&part?)?, &mut work).map_err(refusal)?;
    }
    let runs = solve.answer(GO_ON).map_err(refusal)?;
    Ok(responses(runs, |runs| runs.next_response(GO_ON)))
}

fn scanned<M: Scan>(request: &M) -> Result<Scanned<M>> {
    Scanned::new(request.encode_to_vec().into(), GO_ON).map_err(refusal)
}

fn responses<R: Reply, T: 'static>(
    mut reply: R,
    next: fn(&mut R) -> Result<T, Error>,
) -> Stream<'static, T> {
    Box::new(iter::from_fn(move || {
        reply.next_cost().map(|_| next(&mut reply).map_err(refusal))
    }))
}

fn parts(nums: &Array) -> impl Iterator<Item = proto::SolveRequest> {
    (0..nums.len()).step_by(PART_LENGTH).map(|start| {
        let mut part = proto::SolveRequest::default();
        match nums.slice(start..nums.len().min(start + PART_LENGTH)) {
            Array::Whole(nums) => part.nums = nums,
            Array::Exact(nums) => {
                part.decimal_nums = nums.iter().map(ToString::to_string).collect()
            }
        }
        part
    })
}
