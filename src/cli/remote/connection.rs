//! The client, for code that blocks, with its errors in the command line's words.

use std::{iter, time::Duration};

use anyhow::{Result, anyhow};
use futures_util::stream::{self, StreamExt};
use tokio::runtime::{self, Runtime};
use tonic::{Code, Request};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::{advice, options::Server};
use crate::api::proto::{SolveRequest, SolveResponse, game_analyzer_server::SERVICE_NAME};
use crate::cli::Stream;
use crate::cli::report::{Fatal, Usage, failure, tell};
use crate::client::{Client, Error, Replay, upload};

const RETRY_FOR: Duration = Duration::from_secs(15);
const HEALTH_TIMEOUT: Duration = Duration::from_secs(10);
/// Entering the runtime for each move would take longer than printing it.
const MOVES_AT_A_TIME: usize = 1_000;

pub(in crate::cli) struct Remote {
    pub(in crate::cli) client: Client,
    uses_tls: bool,
    runtime: Runtime,
}

impl Remote {
    /// `None` if no server is named. One that cannot be reached now is an error at once.
    pub(in crate::cli) fn connect(server: &Server) -> Result<Option<Self>> {
        let Some(url) = &server.url else {
            return Ok(None);
        };
        let builder = (server.builder()?.retry_for(RETRY_FOR))
            .on_retry(|it| tell("note", &format!("{}; trying again", failure(&it.error))));
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()?;
        let uses_tls = builder.uses_tls(url);
        let client = runtime.block_on(builder.connect(url)).map_err(|error| {
            let cause = error
                .root_cause()
                .filter(|_| error.code() == Code::Unavailable);
            match cause.and_then(|cause| advice::for_broken(&cause, uses_tls)) {
                Some(advice) => anyhow!("cannot connect to {url}: {advice}"),
                None if error.code() == Code::InvalidArgument => {
                    Usage(error.message().into()).into()
                }
                None => anyhow!("{}", error.message()),
            }
        })?;
        Ok(Some(Self {
            client,
            uses_tls,
            runtime,
        }))
    }

    pub(in crate::cli) fn wait<T>(
        &self,
        call: impl Future<Output = Result<T, Error>>,
    ) -> Result<T> {
        self.runtime
            .block_on(call)
            .map_err(|error| self.explain(&error))
    }

    pub(in crate::cli) fn iterate<'a, T>(
        &'a self,
        mut items: impl stream::Stream<Item = Result<T, Error>> + Unpin + 'a,
    ) -> Stream<'a, T> {
        let next = move || {
            self.wait(async { items.next().await.transpose() })
                .transpose()
        };
        Box::new(iter::from_fn(next))
    }

    /// The head of a stream, and its moves.
    pub(in crate::cli) fn replay<H: Copy + Unpin + 'static, M: Unpin + 'static>(
        &self,
        call: impl Future<Output = Result<Replay<H, M>, Error>>,
    ) -> Result<(H, Stream<'_, M>)> {
        let replay = self.wait(call)?;
        let (head, mut batches) = (replay.head, replay.ready_chunks(MOVES_AT_A_TIME));
        let moves = iter::from_fn(move || self.runtime.block_on(batches.next())).flatten();
        let moves = moves.map(|step| step.map_err(|error| self.explain(&error)));
        Ok((head, Box::new(moves)))
    }

    pub(in crate::cli) fn solve_with_retries<P: Iterator<Item = Result<SolveRequest>>>(
        &self,
        parts: impl Fn() -> P,
    ) -> Result<Stream<'_, SolveResponse>> {
        let attempt = |stub| upload(stub, stream::iter(parts()));
        Ok(self.iterate(self.wait(self.client.attempts("Solve").repeat(0, attempt))??))
    }

    /// For parts that cannot be read again.
    pub(in crate::cli) fn solve_once(
        &self,
        parts: impl Iterator<Item = Result<SolveRequest>>,
    ) -> Result<Stream<'_, SolveResponse>> {
        let stub = self.client.attempts("Solve").stub();
        Ok(self.iterate(self.wait(upload(stub, stream::iter(parts)))??))
    }

    pub(in crate::cli) fn health(&self) -> Result<ServingStatus> {
        let service = SERVICE_NAME.to_owned();
        let mut request = Request::new(HealthCheckRequest { service });
        request.set_timeout(HEALTH_TIMEOUT);
        let mut client = HealthClient::new(self.client.attempts("Check").transport());
        self.wait(async { Ok(client.check(request).await?.get_ref().status()) })
    }

    fn explain(&self, error: &Error) -> anyhow::Error {
        let cause = (error.root_cause()).filter(|_| !self.client.has_been_answered());
        match cause.and_then(|cause| advice::for_broken(&cause, self.uses_tls)) {
            Some(advice) => Fatal::Failure(advice.to_owned()).into(),
            None => failure(error),
        }
    }
}
