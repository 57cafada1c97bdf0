//! Calls for any count of games, which are sent in parts that fit a server's limits.

use std::ops::Range;

use futures_util::stream::{self, Stream, StreamExt};
use prost::bytes::{Bytes, BytesMut};
use tonic::Streaming;

use super::{Client, Error, arrow, retry::Attempts, transport::Stub};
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
    /// A complete Arrow IPC stream. Its column `game` counts over all games of the export.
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
            rows_of_game: 0,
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

    /// Makes an error about a game of the latest request name its index among all games.
    fn locate(&self, error: Error) -> Error {
        let named = error.message().strip_prefix("games[").and_then(|rest| {
            let (index, cause) = rest.split_once("]: ")?;
            Some((index.parse::<u16>().ok()?, cause))
        });
        let alone = (is_too_large(&error) && self.sent.len() == 1).then(|| (0, error.message()));
        let Some((index, cause)) = named.or(alone) else {
            return error;
        };
        error.with_message(format!(
            "games[{}]: {cause}",
            self.sent.start + usize::from(index)
        ))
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
    rows_of_game: i64,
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
                    skip_rows: self.rows_of_game,
                };
                async move { stub.export(request).await }
            };
            match (self.attempts)
                .next_response(self.rows as u64, self.open.take(), start)
                .await
            {
                Ok(next) => break next,
                Err(error) if is_too_large(&error) && self.parts.halve() => (),
                Err(error) => return Err(self.parts.locate(error)),
            }
        };
        let (mut bytes, sent) = (
            BytesMut::from(response.arrow_stream),
            self.parts.sent.clone(),
        );
        let (mut row_count, mut is_in_range) = (0, true);
        let count = |game: i32| {
            if game as usize != self.game {
                (self.game, self.rows_of_game) = (game as usize, 0);
                is_in_range &= sent.contains(&self.game);
            }
            self.rows_of_game += 1;
            row_count += 1;
        };
        let renumbered = arrow::renumber_games(&mut bytes, sent.start as i32, count);
        if renumbered.is_none() || !is_in_range {
            return Err(Error::malformed("its Arrow stream is damaged"));
        }
        self.rows += row_count;
        if response.remaining_row_count > 0 {
            self.open = Some(open);
        } else {
            self.attempts.finish(open).await;
            (self.game, self.rows_of_game) = (sent.end, 0);
        }
        Ok(ExportPart {
            arrow_stream: bytes.freeze(),
            row_count,
        })
    }
}
