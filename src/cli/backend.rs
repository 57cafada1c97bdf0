//! Where answers come from: this process, or a server. Both give the same messages.

use anyhow::anyhow;
use tonic::Status;
use tonic_types::StatusExt;

use super::progress::Progress;
use super::remote::{Remote, Server};
use crate::api::answer::{self, Replay};
use crate::api::{Error, proto};

pub(super) type Moves<Move> = Box<dyn Iterator<Item = anyhow::Result<Move>>>;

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
                let prediction = Some(answer::predict(request, &|| Ok(())).map_err(refusal)?);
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
            None => answer::explain(request).map_err(refusal),
        }
    }

    pub(super) fn trace(
        self,
        request: proto::TraceRequest,
    ) -> anyhow::Result<(proto::Prediction, Moves<proto::Move>)> {
        match self.remote {
            Some(remote) => remote.stream(request),
            None => local(answer::trace(request, &|| Ok(()))),
        }
    }

    pub(super) fn review(
        self,
        request: proto::ReviewRequest,
    ) -> anyhow::Result<(proto::ReviewSummary, Moves<proto::ReviewedMove>)> {
        match self.remote {
            Some(remote) => remote.stream(request),
            None => local(answer::review(request, &|| Ok(()))),
        }
    }
}

fn local<Head, Move: 'static>(
    replay: Result<Replay<Head, Move>, Error>,
) -> anyhow::Result<(Head, Moves<Move>)> {
    let replay = replay.map_err(refusal)?;
    Ok((replay.head, Box::new(replay.moves.map(Ok))))
}

/// A failed call, in words.
pub(super) fn refusal(status: impl Into<Status>) -> anyhow::Error {
    let status = status.into();
    let cause =
        std::iter::successors(std::error::Error::source(&status), |error| error.source()).last();
    match (status.get_details_error_info(), cause) {
        (Some(info), _) => anyhow!("{} ({})", status.message(), info.reason),
        (None, Some(cause)) => anyhow!("the call failed: {cause}"),
        (None, None) => anyhow!(
            "the call failed with {:?}: {}",
            status.code(),
            status.message()
        ),
    }
}
