//! Reads a stream to its end, resuming it wherever it breaks.

use std::{iter, vec};

use anyhow::Context;
use tonic::{Response, Status, Streaming};

use super::connection::{Client, Remote};
use crate::{api::proto, wire::MoveBatch};

const BATCH_SIZE: i32 = 1_000;

pub(in crate::cli) type Moves<Move> = Box<dyn Iterator<Item = anyhow::Result<Move>>>;

type Head<R> = <<R as Resumable>::Response as MoveBatch>::Head;
type Move<R> = <<R as Resumable>::Response as MoveBatch>::Move;

/// A request for a stream of moves.
pub(in crate::cli) trait Resumable: 'static {
    type Response: MoveBatch;

    async fn call(
        &self,
        client: Client,
        after_ply: i32,
    ) -> Result<Response<Streaming<Self::Response>>, Status>;

    fn ply(step: &Move<Self>) -> i32;
}

impl Resumable for proto::TraceRequest {
    type Response = proto::TraceResponse;

    async fn call(
        &self,
        mut client: Client,
        after_ply: i32,
    ) -> Result<Response<Streaming<Self::Response>>, Status> {
        let mut request = self.clone();
        (request.batch_size, request.resume_after_ply) = (BATCH_SIZE, after_ply);
        client.trace(request).await
    }

    fn ply(step: &Move<Self>) -> i32 {
        step.ply
    }
}

impl Resumable for proto::ReviewRequest {
    type Response = proto::ReviewResponse;

    async fn call(
        &self,
        mut client: Client,
        after_ply: i32,
    ) -> Result<Response<Streaming<Self::Response>>, Status> {
        let mut request = self.clone();
        (request.batch_size, request.resume_after_ply) = (BATCH_SIZE, after_ply);
        client.review(request).await
    }

    fn ply(step: &Move<Self>) -> i32 {
        step.played_move.unwrap_or_default().ply
    }
}

struct Reader<R: Resumable> {
    request: R,
    stream: Option<Streaming<R::Response>>,
    moves: vec::IntoIter<Move<R>>,
    last_ply: i32,
    /// How many moves the server has yet to send, once it has answered.
    remaining: Option<i32>,
    remote: Remote,
}

impl Remote {
    pub(in crate::cli) fn stream<R: Resumable>(
        self,
        request: R,
    ) -> anyhow::Result<(Head<R>, Moves<Move<R>>)> {
        let mut reader = Reader {
            request,
            stream: None,
            moves: vec::IntoIter::default(),
            last_ply: 0,
            remaining: None,
            remote: self,
        };
        let head = reader
            .fetch()?
            .context("the server's first response is incomplete")?;
        Ok((
            head,
            Box::new(iter::from_fn(move || reader.next().transpose())),
        ))
    }
}

impl<R: Resumable> Reader<R> {
    fn next(&mut self) -> anyhow::Result<Option<Move<R>>> {
        while self.moves.len() == 0 && self.remaining != Some(0) {
            self.fetch()?;
        }
        Ok(self.moves.next())
    }

    /// Reads one response, from a new stream if the old one fails.
    fn fetch(&mut self) -> anyhow::Result<Option<Head<R>>> {
        let response = self.remote.retry(self.remaining.is_some(), async || {
            let mut stream = match self.stream.take() {
                Some(stream) => stream,
                None => (self
                    .request
                    .call(self.remote.client(), self.last_ply)
                    .await?)
                    .into_inner(),
            };
            let response = stream.message().await?;
            let response = response.ok_or_else(|| Status::unavailable("the stream ended early"))?;
            self.stream = Some(stream);
            Ok(response)
        })?;
        let (head, moves, remaining) = response.into_parts();
        self.last_ply = moves.last().map_or(self.last_ply, R::ply);
        (self.moves, self.remaining) = (moves.into_iter(), Some(remaining));
        Ok(head)
    }
}
