//! Uploads an array through Solve.

use anyhow::Result;
use futures_util::{future::try_join, stream};
use tokio::sync::mpsc;
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use tonic::{Status, Streaming};

use super::connection::{Contact, Remote};
use crate::api::proto::{SolveRequest, SolveResponse};

impl Remote {
    pub(in crate::cli) fn solve_with_retries<
        P: Iterator<Item = Result<SolveRequest>>,
        F: Fn() -> P,
    >(
        &self,
        parts: F,
    ) -> Result<impl Iterator<Item = Result<SolveResponse>> + use<'_, P, F> + '_> {
        let stream = self.retry(Contact::None, async || self.upload(parts()).await)??;
        Ok(self.responses(stream))
    }

    /// For parts that cannot be read again.
    pub(in crate::cli) fn solve_once<P: Iterator<Item = Result<SolveRequest>>>(
        &self,
        parts: P,
    ) -> Result<impl Iterator<Item = Result<SolveResponse>> + use<'_, P> + '_> {
        let stream = self.once(Contact::None, self.upload(parts))??;
        Ok(self.responses(stream))
    }

    /// The inner error is that of the parts. The upload is then left unfinished, and gets no answer.
    async fn upload(
        &self,
        parts: impl Iterator<Item = Result<SolveRequest>>,
    ) -> Result<Result<Streaming<SolveResponse>>, Status> {
        let (sender, queue) = mpsc::channel(2);
        // To end the stream is to say that the array is complete, so only an explicit `None` does.
        let requests = ReceiverStream::new(queue)
            .chain(stream::pending())
            .map_while(|part| part);
        let send = async {
            for part in parts.map(|part| part.map(Some)).chain([Ok(None)]) {
                if sender.send(part.map_err(Ok)?).await.is_err() {
                    break;
                }
            }
            Ok(())
        };
        let call = async { self.client().solve(requests).await.map_err(Err) };
        match try_join(call, send).await {
            Ok((response, ())) => Ok(Ok(response.into_inner())),
            Err(failure) => failure.map(Err),
        }
    }

    fn responses(
        &self,
        mut stream: Streaming<SolveResponse>,
    ) -> impl Iterator<Item = Result<SolveResponse>> {
        std::iter::from_fn(move || self.once(Contact::Answered, stream.message()).transpose())
    }
}
