//! Reads a stream to its end, resuming it wherever it breaks.

use anyhow::Result;
use tonic::{Response, Status, Streaming};

use super::connection::{Client, Contact, Remote};
use crate::api::proto;

type Call<R> = Result<Response<Streaming<R>>, Status>;

/// A request for a stream that can start anywhere.
pub(in crate::cli) trait Resumable: Clone + 'static {
    type Response;

    async fn call(self, client: Client) -> Call<Self::Response>;

    /// Makes this ask for what follows `response`, and tells how much that is.
    fn pass(&mut self, response: &Self::Response) -> i64;
}

impl Resumable for proto::TraceRequest {
    type Response = proto::TraceResponse;

    async fn call(self, mut client: Client) -> Call<Self::Response> {
        client.trace(self).await
    }

    fn pass(&mut self, response: &Self::Response) -> i64 {
        self.resume_after_ply = self.nums.len() as i32 - response.remaining_move_count;
        response.remaining_move_count.into()
    }
}

impl Resumable for proto::TraceVariantRequest {
    type Response = proto::TraceVariantResponse;

    async fn call(self, mut client: Client) -> Call<Self::Response> {
        client.trace_variant(self).await
    }

    fn pass(&mut self, response: &Self::Response) -> i64 {
        self.resume_after_ply = self.nums.len() as i32 - response.remaining_move_count;
        response.remaining_move_count.into()
    }
}

impl Resumable for proto::ReviewRequest {
    type Response = proto::ReviewResponse;

    async fn call(self, mut client: Client) -> Call<Self::Response> {
        client.review(self).await
    }

    fn pass(&mut self, response: &Self::Response) -> i64 {
        self.resume_after_ply = self.played.len() as i32 - response.remaining_move_count;
        response.remaining_move_count.into()
    }
}

impl Resumable for proto::ExportRequest {
    type Response = proto::ExportResponse;

    async fn call(self, mut client: Client) -> Call<Self::Response> {
        client.export(self).await
    }

    fn pass(&mut self, response: &Self::Response) -> i64 {
        let rows = |game: &proto::Game| match self.content() {
            proto::Content::Review => game.played.len(),
            proto::Content::Result => 1,
            _ => game.nums.len().saturating_sub(game.played.len()),
        };
        self.skip_rows =
            self.games.iter().map(rows).sum::<usize>() as i64 - response.remaining_row_count;
        response.remaining_row_count
    }
}

impl Remote {
    pub(in crate::cli) fn stream<R: Resumable>(
        &self,
        mut request: R,
    ) -> impl Iterator<Item = Result<R::Response>> {
        let (mut open, mut contact, mut is_over) = (None, Contact::None, false);
        std::iter::from_fn(move || {
            if is_over {
                return None;
            }
            // One response, from a new stream if the old one fails.
            let response = self.retry(contact, async || {
                let mut stream = match open.take() {
                    Some(stream) => stream,
                    None => request.clone().call(self.client()).await?.into_inner(),
                };
                let response = stream.message().await?;
                let response =
                    response.ok_or_else(|| Status::unavailable("the stream ended early"))?;
                open = Some(stream);
                Ok(response)
            });
            contact = Contact::Answered;
            is_over = !response
                .as_ref()
                .is_ok_and(|response| request.pass(response) > 0);
            Some(response)
        })
    }
}
