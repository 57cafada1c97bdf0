//! Where answers come from: this process, or a server. Both give the same messages.

use anyhow::{Context, Result};

use super::input::{Array, Long};
use super::remote::{Remote, Resumable, Server};
use super::report::{NO_HEAD, NO_RESPONSE, refusal};
use super::{local, progress::Progress};
use crate::api::{Error, GO_ON, proto};
use crate::rpc::{self, Replay};
use crate::wire::MoveBatch;

/// Moves in a response from a server.
const BATCH_SIZE: i32 = 1_000;
/// Numbers in a part of an upload. Even of the longest decimals, that is under 1 MB.
const PART_LENGTH: usize = 20_000;

pub(super) type Stream<'a, T> = Box<dyn Iterator<Item = Result<T>> + 'a>;
type Moves<'a, B> = (<B as MoveBatch>::Head, Stream<'a, <B as MoveBatch>::Move>);

pub(super) struct Backend(Option<Remote>);

impl Backend {
    pub(super) fn new(server: &Server) -> Result<Self> {
        Remote::connect(server).map(Self)
    }

    pub(super) fn predict(&self, request: proto::PredictRequest) -> Result<proto::PredictResponse> {
        let _progress = Progress::spinner("solving");
        match &self.0 {
            Some(remote) => remote.unary(async |mut client| client.predict(request.clone()).await),
            None => {
                let prediction = Some(rpc::predict::answer(request, GO_ON).map_err(refusal)?);
                Ok(proto::PredictResponse { prediction })
            }
        }
    }

    pub(super) fn explain(&self, request: proto::ExplainRequest) -> Result<proto::ExplainResponse> {
        match &self.0 {
            Some(remote) => remote.unary(async |mut client| client.explain(request.clone()).await),
            None => rpc::explain::answer(request).map_err(refusal),
        }
    }

    pub(super) fn deal(&self, request: proto::DealRequest) -> Result<proto::DealResponse> {
        match &self.0 {
            Some(remote) => remote.unary(async |mut client| client.deal(request).await),
            None => rpc::deal::answer(request, GO_ON).map_err(refusal),
        }
    }

    pub(super) fn trace(
        &self,
        mut request: proto::TraceRequest,
    ) -> Result<Moves<'_, proto::TraceResponse>> {
        request.batch_size = BATCH_SIZE;
        self.moves(request, |request| rpc::trace::answer(request, GO_ON))
    }

    pub(super) fn review(
        &self,
        mut request: proto::ReviewRequest,
    ) -> Result<Moves<'_, proto::ReviewResponse>> {
        request.batch_size = BATCH_SIZE;
        self.moves(request, |request| {
            rpc::review::answer(request, false, GO_ON)
        })
    }

    fn moves<R: Resumable<Response: MoveBatch>>(
        &self,
        request: R,
        answer: impl FnOnce(R) -> Result<Replay<R::Response>, Error>,
    ) -> Result<Moves<'_, R::Response>> {
        let _progress = Progress::spinner("solving");
        let Some(remote) = &self.0 else {
            let replay = answer(request).map_err(refusal)?;
            return Ok((replay.head, Box::new(replay.moves.map(Ok))));
        };
        let mut responses = remote.stream(request);
        let (head, first) = responses.next().context(NO_RESPONSE)??.into_parts();
        let later = responses.flat_map(|response| match response {
            Ok(response) => response.into_parts().1.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        let head = head.context(NO_HEAD)?;
        Ok((head, Box::new(first.into_iter().map(Ok).chain(later))))
    }

    pub(super) fn export(
        &self,
        request: proto::ExportRequest,
    ) -> Result<Stream<'_, proto::ExportResponse>> {
        Ok(match &self.0 {
            Some(remote) => Box::new(remote.stream(request)),
            None => Box::new(local::call("Export", [Ok(request)])?),
        })
    }

    pub(super) fn solve(&self, game: Long) -> Result<Stream<'_, proto::SolveResponse>> {
        let _progress = Progress::spinner("solving");
        let mut stream = match game {
            Long::Stream(stream) => stream,
            Long::Whole(game) => {
                return Ok(match &self.0 {
                    Some(remote) => {
                        Box::new(remote.solve_with_retries(|| parts(&game.nums).map(Ok))?)
                    }
                    None => Box::new(local::call("Solve", parts(&game.nums).map(Ok))?),
                });
            }
        };
        let parts = stream.by_ref().flat_map(|nums| match nums {
            Ok(nums) => parts(&nums).map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        Ok(match &self.0 {
            Some(remote) => Box::new(remote.solve_once(parts)?),
            None => Box::new(local::call("Solve", parts)?),
        })
    }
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
