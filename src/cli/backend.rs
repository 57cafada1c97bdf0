//! Where answers come from: this process, or a server. Both give the same messages.

use super::remote::{Moves, Remote, Server};
use super::{progress::Progress, report::refusal};
use crate::api::{Error, proto};
use crate::rpc::{self, Replay};
use crate::wire::MoveBatch;

pub(super) struct Backend {
    remote: Option<Remote>,
    /// Shown from now until the answer, or the start of its stream, is there.
    _progress: Progress,
}

impl Backend {
    pub(super) fn new(server: &Server) -> anyhow::Result<Self> {
        let _progress = Progress::spinner("solving");
        let remote = Remote::connect(server)?;
        Ok(Self { remote, _progress })
    }

    pub(super) fn predict(
        self,
        request: proto::PredictRequest,
    ) -> anyhow::Result<proto::PredictResponse> {
        match self.remote {
            Some(remote) => remote.unary(async |mut client| client.predict(request.clone()).await),
            None => {
                let prediction = Some(rpc::predict::answer(request, &|| Ok(())).map_err(refusal)?);
                Ok(proto::PredictResponse { prediction })
            }
        }
    }

    pub(super) fn explain(
        self,
        request: proto::ExplainRequest,
    ) -> anyhow::Result<proto::ExplainResponse> {
        match self.remote {
            Some(remote) => remote.unary(async |mut client| client.explain(request.clone()).await),
            None => rpc::explain::answer(request).map_err(refusal),
        }
    }

    pub(super) fn trace(
        self,
        request: proto::TraceRequest,
    ) -> anyhow::Result<(proto::Prediction, Moves<proto::Move>)> {
        match self.remote {
            Some(remote) => remote.stream(request),
            None => local(rpc::trace::answer(request, &|| Ok(()))),
        }
    }

    pub(super) fn review(
        self,
        request: proto::ReviewRequest,
    ) -> anyhow::Result<(proto::ReviewSummary, Moves<proto::ReviewedMove>)> {
        match self.remote {
            Some(remote) => remote.stream(request),
            None => local(rpc::review::answer(request, &|| Ok(()))),
        }
    }
}

fn local<B: MoveBatch>(
    replay: Result<Replay<B>, Error>,
) -> anyhow::Result<(B::Head, Moves<B::Move>)> {
    let replay = replay.map_err(refusal)?;
    Ok((replay.head, Box::new(replay.moves.map(Ok))))
}
