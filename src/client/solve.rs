//! Uploads a game of any length through Solve, and takes no answer that is for a part of it.

use std::{convert::Infallible, pin::pin, task::Poll};

use futures_util::future::try_join;
use futures_util::stream::{self, BoxStream, Stream, StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tonic::{Status, Streaming};

use super::{Client, Error, transport::Stub};
use crate::Decimal;
use crate::api::proto::{Player, Side, Solution, SolveRequest, SolveResponse};

/// Even of the longest decimals, so many stay under 1 MiB.
const NUMBERS_IN_A_MESSAGE: usize = 10_000;

type Responses = BoxStream<'static, Result<SolveResponse, Error>>;

/// How a game ends, and its optimal line as runs of moves from one side.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solved {
    /// The winner and the scores.
    pub solution: Solution,
    /// The side of the first run, and unspecified if there is none. The sides then alternate.
    pub first_side: Side,
    /// Each is at least 1.
    pub run_lengths: Vec<i64>,
}

/// A move of a solved game. Its number is `nums[index]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SolvedMove {
    /// 1 for the first move of the game.
    pub ply: u64,
    /// Who moved.
    pub player: Player,
    /// The end that the number was taken from.
    pub side: Side,
    /// Where the number stood in the array, from 0.
    pub index: u64,
}

impl Solved {
    /// The optimal line, made as it is asked for.
    pub fn moves(&self) -> impl Iterator<Item = SolvedMove> {
        let first = usize::from(self.first_side == Side::Right);
        let sides = [Side::Left, Side::Right].into_iter().cycle().skip(first);
        let runs = sides.zip(&self.run_lengths);
        let sides = runs.flat_map(|(side, &len)| (0..len).map(move |_| side));
        let mut left = 0..self.solution.number_count.cast_unsigned();
        (1..).zip(sides).map_while(move |(ply, side)| {
            let index = match side {
                Side::Left => left.next()?,
                _ => left.next_back()?,
            };
            let player = [Player::Two, Player::One][ply as usize % 2];
            Some(SolvedMove {
                ply,
                player,
                side,
                index,
            })
        })
    }
}

impl Client {
    /// Solves a game of any length, of `i64`s or [`Decimal`]s. A broken call is repeated.
    pub async fn solve<N: Copy + Into<Decimal>>(&self, nums: &[N]) -> Result<Solved, Error> {
        let attempt = |stub| async move {
            let parts = stream::iter(nums.chunks(NUMBERS_IN_A_MESSAGE).map(part));
            let Ok(responses) = upload(stub, parts.map(Ok::<_, Infallible>)).await?;
            collect(responses).await
        };
        self.attempts("Solve").repeat(0, attempt).await
    }

    /// Solves a game while it reads it, so a broken call is not repeated.
    ///
    /// If `nums` fails, the upload is cancelled and that failure is returned.
    pub async fn solve_stream<N: Copy + Into<Decimal>, E: From<Error>>(
        &self,
        nums: impl Stream<Item = Result<N, E>>,
    ) -> Result<Solved, E> {
        let parts = nums.try_chunks(NUMBERS_IN_A_MESSAGE);
        let parts = parts.map_ok(|nums| part(&nums)).map_err(|error| error.1);
        let attempts = self.attempts("Solve");
        let attempt = async {
            Ok(match upload(attempts.stub(), parts).await? {
                Ok(responses) => Ok(collect(responses).await?),
                Err(failure) => Err(failure),
            })
        };
        attempts.once(attempt).await?
    }
}

fn part<N: Copy + Into<Decimal>>(nums: &[N]) -> SolveRequest {
    let decimals = || nums.iter().map(|&number| number.into());
    let mut part = SolveRequest::default();
    match decimals().map(Decimal::whole).collect() {
        Some(nums) => part.nums = nums,
        None => part.decimal_nums = decimals().map(|it| it.to_string()).collect(),
    }
    part
}

/// The responses, of which the first is known to be for all the parts. The inner error is that of the parts.
pub(crate) async fn upload<E>(
    mut stub: Stub,
    parts: impl Stream<Item = Result<SolveRequest, E>>,
) -> Result<Result<Responses, E>, Error> {
    let (sender, mut queue) = mpsc::channel::<Option<SolveRequest>>(2);
    // To end the stream is to say that the array is complete, so only an explicit `None` does.
    let requests = stream::poll_fn(move |context| match queue.poll_recv(context) {
        Poll::Ready(Some(part)) => part.into(),
        _ => Poll::Pending,
    });
    let send = async {
        let (mut parts, mut count) = (pin!(parts), 0);
        while let Some(part) = parts.next().await.transpose().map_err(Ok)? {
            count += part.nums.len() + part.decimal_nums.len();
            if sender.send(Some(part)).await.is_err() {
                return Ok(count);
            }
        }
        _ = sender.send(None).await;
        Ok(count)
    };
    let call = async {
        let first = async { next(stub.solve(requests).await?.into_inner()).await };
        first.await.map_err(Err)
    };
    let ((first, rest), count) = match try_join(call, send).await {
        Ok(both) => both,
        Err(failure) => return failure.map(Err),
    };
    // Some HTTP/2 stacks end an upload before they reset it, and the server then solves what it has.
    if first.solution.as_ref().map(|it| it.number_count) != Some(count as i64) {
        return Err(Status::unavailable("the server solved only a part of the upload").into());
    }
    let later = stream::try_unfold(rest, |rest| async {
        match rest {
            Some(rest) => next(rest).await.map(Some),
            None => Ok(None),
        }
    });
    Ok(Ok(stream::iter([Ok(first)]).chain(later).boxed()))
}

/// A response, and the stream if that has more.
async fn next(
    mut stream: Streaming<SolveResponse>,
) -> Result<(SolveResponse, Option<Streaming<SolveResponse>>), Error> {
    let response = stream.message().await?.ok_or_else(Error::ended_early)?;
    if response.remaining_move_count > 0 {
        return Ok((response, Some(stream)));
    }
    // With its status read, the server does not count the call as cancelled.
    _ = stream.message().await;
    Ok((response, None))
}

async fn collect(mut responses: Responses) -> Result<Solved, Error> {
    let first = responses.try_next().await?.unwrap_or_default();
    let mut solved = Solved {
        first_side: first.first_side(),
        solution: first.solution.unwrap_or_default(),
        run_lengths: first.run_lengths,
    };
    while let Some(response) = responses.try_next().await? {
        solved.run_lengths.extend(response.run_lengths);
    }
    Ok(solved)
}
