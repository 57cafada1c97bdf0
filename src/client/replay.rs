//! Streams of moves, which go on after the last ply wherever they break.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, ops::Range, vec};

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use tonic::{Response, Status, Streaming};

use super::{Client, Error, retry::Attempts, transport::Stub};
use crate::api::proto::{
    DecimalMove, Move, Outcome, Prediction, ReviewRequest, ReviewSummary, ReviewedMove, Solution,
    TraceDecimalRequest, TraceRequest, TraceVariantRequest,
};

const MOVES_IN_A_RESPONSE: i32 = 1_000;

/// A [`Stream`] of moves `M`, with what its first response opens with. It ends after an error.
pub struct Replay<H, M> {
    pub(crate) head: H,
    moves: vec::IntoIter<M>,
    batches: BoxStream<'static, Result<Vec<M>, Error>>,
}

impl Replay<Prediction, Move> {
    /// For the position after the played moves.
    pub fn prediction(&self) -> Prediction {
        self.head
    }
}

impl Replay<Solution, DecimalMove> {
    /// How the game ends, from the position after the played moves.
    pub fn solution(&self) -> &Solution {
        &self.head
    }
}

impl Replay<ReviewSummary, ReviewedMove> {
    /// Covers every played move.
    pub fn summary(&self) -> ReviewSummary {
        self.head
    }
}

impl Replay<Outcome, Move> {
    /// How the variant ends.
    pub fn outcome(&self) -> Outcome {
        self.head
    }
}

impl<H: Unpin, M: Unpin> Stream for Replay<H, M> {
    type Item = Result<M, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(step) = self.moves.next() {
                return Poll::Ready(Some(Ok(step)));
            }
            match ready!(self.batches.poll_next_unpin(context)).transpose()? {
                Some(batch) => self.moves = batch.into_iter(),
                None => return Poll::Ready(None),
            }
        }
    }
}

impl<H: fmt::Debug, M> fmt::Debug for Replay<H, M> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Replay")
            .field(&self.head)
            .finish_non_exhaustive()
    }
}

/// Calls an RPC whose first response has `$head`, and whose last ply is the length of the request's `$plies`.
macro_rules! replay {
    ($client:ident.$call:ident($request:ident), $rpc:literal, $head:ident, $plies:ident) => {{
        let plies = $request.resume_after_ply..$request.$plies.len() as i32;
        let start = move |mut stub: Stub, ply| {
            let mut request = $request.clone();
            (request.batch_size, request.resume_after_ply) = (MOVES_IN_A_RESPONSE, ply);
            async move { stub.$call(request).await }
        };
        replay($client.attempts($rpc), plies, start, |it| {
            (it.$head, it.moves, it.remaining_move_count)
        })
    }};
}

impl Client {
    /// Streams optimal play, from the position after the played moves to the end.
    pub async fn trace(
        &self,
        request: impl Into<TraceRequest>,
    ) -> Result<Replay<Prediction, Move>, Error> {
        let request: TraceRequest = request.into();
        replay!(self.trace(request), "Trace", prediction, nums).await
    }

    /// Does so for [`Decimal`](crate::Decimal)s, and for integers whose sum passes 64 bits.
    pub async fn trace_decimal(
        &self,
        request: impl Into<TraceDecimalRequest>,
    ) -> Result<Replay<Solution, DecimalMove>, Error> {
        let request: TraceDecimalRequest = request.into();
        replay!(self.trace_decimal(request), "TraceDecimal", solution, nums).await
    }

    /// Streams the played moves, each graded against optimal play.
    pub async fn review(
        &self,
        request: impl Into<ReviewRequest>,
    ) -> Result<Replay<ReviewSummary, ReviewedMove>, Error> {
        let request: ReviewRequest = request.into();
        replay!(self.review(request), "Review", summary, played).await
    }

    /// Streams a game in which the numbers form a circle, or a player is greedy.
    pub async fn trace_variant(
        &self,
        request: impl Into<TraceVariantRequest>,
    ) -> Result<Replay<Outcome, Move>, Error> {
        let request: TraceVariantRequest = request.into();
        replay!(self.trace_variant(request), "TraceVariant", outcome, nums).await
    }
}

/// Takes a response apart: its head, its moves, and how many remain.
type Split<R, H, M> = fn(R) -> (Option<H>, Vec<M>, i32);

/// `start` asks for the moves after a ply.
async fn replay<R: Send + 'static, H: Send + 'static, M: Send + 'static, F>(
    attempts: Attempts,
    plies: Range<i32>,
    start: impl Fn(Stub, i32) -> F + Send + Sync + 'static,
    split: Split<R, H, M>,
) -> Result<Replay<H, M>, Error>
where
    F: Future<Output = Result<Response<Streaming<R>>, Status>> + Send,
{
    let responses = stream::try_unfold(
        Some((attempts, plies.start, start, None)),
        move |state| async move {
            let Some((mut attempts, ply, start, open)) = state else {
                return Ok::<_, Error>(None);
            };
            let position = ply.unsigned_abs().into();
            let (response, open) = attempts
                .next_response(position, open, |stub| start(stub, ply))
                .await?;
            let (head, moves, remaining) = split(response);
            if remaining == 0 {
                attempts.finish(open).await;
                return Ok(Some(((head, moves), None)));
            }
            let ply = plies.end - remaining;
            Ok(Some((
                (head, moves),
                Some((attempts, ply, start, Some(open))),
            )))
        },
    );
    let mut responses = responses.boxed();
    let Some((Some(head), moves)) = responses.next().await.transpose()? else {
        return Err(Error::malformed(
            "the first has no prediction, solution, summary or outcome",
        ));
    };
    Ok(Replay {
        head,
        moves: moves.into_iter(),
        batches: responses.map(|response| Ok(response?.1)).fuse().boxed(),
    })
}
