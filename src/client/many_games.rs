//! Calls for any count of games, which are sent in parts that fit a server's limits.

use std::ops::Range;

use futures_util::stream::{self, Stream, StreamExt};
use prost::bytes::Bytes;
use tonic::{Status, Streaming};

use super::{Client, Error, retry::Attempts, transport::Stub};
use crate::api::proto::{
    BatchPredictRequest, BatchResult, Content, ExportRequest, ExportResponse, Game, Prediction,
    batch_result::Outcome,
};

const MAX_GAMES: usize = 10_000;
/// The numbers, moves and games in a part, until a server refuses so many.
const FIRST_MAX_SIZE: usize = 2_000_000;

/// The next rows of an exported table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportPart {
    /// An Arrow IPC stream, to be read by itself. Its column `game` counts over all games of the export.
    pub arrow_stream: Bytes,
    /// How many rows that holds.
    pub row_count: usize,
}

impl Client {
    /// Predicts any count of games. One that cannot be played has its error in its place.
    pub async fn batch_predict(
        &self,
        games: impl IntoIterator<Item = impl Into<Game>>,
    ) -> Result<Vec<Result<Prediction, Error>>, Error> {
        let (mut parts, mut attempts) = (Parts::new(games), self.attempts("BatchPredict"));
        let mut results = Vec::with_capacity(parts.games.len());
        while results.len() < parts.games.len() {
            let games = parts.select(results.len()).to_vec();
            let attempt = |mut stub: Stub| {
                let request = BatchPredictRequest {
                    games: games.clone(),
                };
                async move { Ok(stub.batch_predict(request).await?.into_inner().results) }
            };
            match attempts.repeat(results.len() as u64, attempt).await {
                Ok(part) if part.len() == games.len() => {
                    results.extend(part.into_iter().map(result))
                }
                Ok(_) => return Err(Error::malformed("it has not one result for each game")),
                Err(error) if !is_too_large(&error) => return Err(error),
                Err(error) if !parts.halve() => results.push(Err(error)),
                Err(_) => (),
            }
        }
        Ok(results)
    }

    /// Streams the moves or the results of any count of games, as one table. A bad game fails the call.
    pub fn export<G: IntoIterator<Item = T>, T: Into<Game>>(
        &self,
        games: G,
        content: Content,
    ) -> impl Stream<Item = Result<ExportPart, Error>> + Send + Unpin + use<G, T> {
        let export = Export {
            attempts: self.attempts("Export"),
            parts: Parts::new(games),
            content,
            open: None,
            game: 0,
            skip_rows: 0,
            rows: 0,
        };
        let parts = stream::try_unfold(Some(export), |export| async {
            let Some(mut export) = export else {
                return Ok(None);
            };
            let part = export.next().await?;
            let is_done = export.open.is_none() && export.game == export.parts.games.len();
            Ok(Some((part, (!is_done).then_some(export))))
        });
        parts.fuse().boxed()
    }
}

fn result(result: BatchResult) -> Result<Prediction, Error> {
    match result.outcome {
        Some(Outcome::Prediction(prediction)) => Ok(prediction),
        Some(Outcome::Failure(it)) => {
            Err(Error::with_reason(it.code.into(), &it.reason, it.message))
        }
        None => Err(Error::malformed("a result is empty")),
    }
}

fn is_too_large(error: &Error) -> bool {
    error.reason() == Some("REQUEST_TOO_LARGE")
}

struct Parts {
    games: Vec<Game>,
    max_size: usize,
    /// The games of the latest request.
    sent: Range<usize>,
}

impl Parts {
    fn new(games: impl IntoIterator<Item = impl Into<Game>>) -> Self {
        Self {
            games: games.into_iter().map(Into::into).collect(),
            max_size: FIRST_MAX_SIZE,
            sent: 0..0,
        }
    }

    /// As many games from `start` on as fit a request, and the first in any case.
    fn select(&mut self, start: usize) -> &[Game] {
        let mut total = 0;
        let fits = |&(index, game): &(usize, &Game)| {
            total += size(game);
            index == 0 || total <= self.max_size
        };
        let rest = self.games[start..].iter().take(MAX_GAMES);
        self.sent = start..start + rest.enumerate().take_while(fits).count();
        &self.games[self.sent.clone()]
    }

    /// Makes later parts half as large as the latest, unless that was one game.
    fn halve(&mut self) -> bool {
        let games = &self.games[self.sent.clone()];
        if games.len() > 1 {
            self.max_size = games.iter().map(size).sum::<usize>() / 2;
        }
        games.len() > 1
    }
}

fn size(game: &Game) -> usize {
    1 + game.nums.len() + game.played.len()
}

struct Export {
    attempts: Attempts,
    parts: Parts,
    content: Content,
    open: Option<Streaming<ExportResponse>>,
    /// A new request starts at this game, and skips those of its rows that have arrived.
    game: usize,
    skip_rows: usize,
    rows: usize,
}

impl Export {
    async fn next(&mut self) -> Result<ExportPart, Error> {
        let (response, open) = loop {
            let parts = &mut self.parts;
            let start = |mut stub: Stub| {
                let request = ExportRequest {
                    games: parts.select(self.game).to_vec(),
                    content: self.content.into(),
                    skip_rows: self.skip_rows as i64,
                    first_game: self.game as i32,
                };
                async move { stub.export(request).await }
            };
            match (self.attempts)
                .next_response(self.rows as u64, self.open.take(), start)
                .await
            {
                Ok(next) => break next,
                Err(error) if !is_too_large(&error) => return Err(error),
                Err(error) if !self.parts.halve() => return Err(error.in_game(self.game)),
                Err(_) => (),
            }
        };
        let (sent, row_count) = (self.parts.sent.clone(), response.row_count as usize);
        self.rows += row_count;
        self.skip_rows += row_count;
        while self.game < sent.end
            && let Some(left) = (self.skip_rows).checked_sub(self.rows_of(self.game))
        {
            (self.game, self.skip_rows) = (self.game + 1, left);
        }
        if response.first_game as usize != sent.start || (row_count == 0 && self.game < sent.end) {
            let message =
                "the server does not number and count an export's rows; upgrade the server";
            return Err(Status::unimplemented(message).into());
        }
        if response.remaining_row_count > 0 {
            self.open = Some(open);
        } else {
            self.attempts.finish(open).await;
            (self.game, self.skip_rows) = (sent.end, 0);
        }
        Ok(ExportPart {
            arrow_stream: response.arrow_stream,
            row_count,
        })
    }

    fn rows_of(&self, game: usize) -> usize {
        let Game { nums, played } = &self.parts.games[game];
        match self.content {
            Content::Result => 1,
            Content::Review => played.len(),
            _ => nums.len().saturating_sub(played.len()),
        }
    }
}
