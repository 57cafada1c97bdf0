//! Export: the moves or the results of many games as one Arrow table.

mod queue;

use arrow_array::RecordBatch;

use self::queue::{Queue, check, move_count};
use super::method::{Rpc, Work};
use super::{cost::Cost, many_games, predict, reply::Reply, review, trace};
use crate::api::{Checkpoint, Error, proto};
use crate::wire::{
    Columns, Format, PartedStream, Repeated, Results, Scan, Scanned, Size, complete_stream,
};

/// A response as columns, as an Arrow message and stream, encoded and compressed.
const COPIES_OF_A_RESPONSE: usize = 5;
const GAME_STEPS: usize = 1_000;
const ROW_STEPS: usize = 30;

impl Scan for proto::ExportRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[(1, Repeated::Games)];
}

impl Rpc for proto::ExportRequest {
    /// The largest game's working memory, and the steps to check or predict every game.
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let (size, columns) = (request.size, columns(request.options.content)?);
        let (rows, held) = match columns {
            Columns::Results => (
                size.games,
                many_games::memory(size.games).bytes + size.games * columns.row_bytes(),
            ),
            _ => (size.numbers, size.games * Queue::GAME_BYTES),
        };
        let largest = Size {
            numbers: size.largest_game,
            moves: size.largest_game.min(size.moves),
            ..Size::default()
        };
        Ok(Cost {
            bytes: solving_cost(columns, largest).bytes
                + held
                + COPIES_OF_A_RESPONSE * columns.max_bytes(rows),
            steps: 10 * size.numbers + GAME_STEPS * size.games,
        })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        answer(request, work.checkpoint)
    }
}

/// A bad game refuses the whole call, so all are checked first. Results are solved in that same pass.
pub(crate) fn answer(
    request: Scanned<proto::ExportRequest>,
    checkpoint: Checkpoint,
) -> Result<Rows, Error> {
    let columns = columns(request.options.content)?;
    let first_game = request.options.first_game;
    let bound = i32::MAX - request.size.games.saturating_sub(1) as i32;
    if !(0..=bound).contains(&first_game) {
        return Err(Error::InvalidFirstGame { first_game, bound });
    }
    let in_game =
        |index| move |error: Error| Error::InGame(first_game as usize + index, error.into());
    let skip = |rows| {
        let skip_rows = request.options.skip_rows;
        let valid = usize::try_from(skip_rows).ok().filter(|&skip| skip <= rows);
        valid.ok_or(Error::InvalidSkipRows { skip_rows, rows })
    };
    let (source, left) = if columns == Columns::Results {
        let games = request.size.games;
        let mut results = Results::new(games);
        many_games::predict_each(
            &request,
            checkpoint,
            #[inline(always)]
            |index, prediction| results.set(index, prediction),
            |index, error| Err(in_game(index)(error)),
        )?;
        let results = results.into_batch(first_game as usize);
        (
            Source::Results(results.map_err(Error::internal)?),
            games - skip(games)?,
        )
    } else {
        let games = request.scan_games(checkpoint)?;
        for (index, game) in games.iter().enumerate() {
            checkpoint()?;
            check(game, checkpoint).map_err(in_game(index))?;
        }
        let rows = games
            .iter()
            .map(|game| move_count(columns, game.size))
            .sum();
        let skipped = skip(rows)?;
        (
            Source::Games(Queue::new(columns, games, first_game, skipped).into()),
            rows - skipped,
        )
    };
    Ok(Rows {
        columns,
        source,
        first_game,
        left,
        memory: request.len() + proto::ExportRequest::cost(&request)?.bytes,
        has_begun: false,
        table: PartedStream::default(),
    })
}

fn columns(content: i32) -> Result<Columns, Error> {
    Ok(match proto::Content::try_from(content) {
        Ok(proto::Content::Unspecified | proto::Content::Line) => Columns::Moves,
        Ok(proto::Content::EvaluatedLine) => Columns::Evaluated,
        Ok(proto::Content::Review) => Columns::Graded,
        Ok(proto::Content::Result) => Columns::Results,
        Err(_) => return Err(Error::UnknownContent(content)),
    })
}

fn solving_cost(columns: Columns, game: Size) -> Cost {
    match columns {
        Columns::Results => predict::fusion_cost(game),
        Columns::Moves => trace::line_cost(game),
        Columns::Evaluated | Columns::Graded => review::evaluation_cost(game),
    }
}

/// The table's rows, encoded as they are read.
pub(crate) struct Rows {
    columns: Columns,
    source: Source,
    first_game: i32,
    left: usize,
    memory: usize,
    has_begun: bool,
    /// For a caller that takes the rows as one stream.
    table: PartedStream,
}

enum Source {
    /// Of all games, the skipped ones too.
    Results(RecordBatch),
    Games(Box<Queue>),
}

impl Rows {
    pub(crate) fn next_response(
        &mut self,
        checkpoint: Checkpoint,
    ) -> Result<proto::ExportResponse, Error> {
        let batch = self.next_batch(checkpoint)?;
        let stream = complete_stream(&batch, self.columns);
        Ok(proto::ExportResponse {
            arrow_stream: stream.map_err(Error::internal)?.into(),
            remaining_row_count: self.left as i64,
            row_count: batch.num_rows() as i32,
            first_game: self.first_game,
        })
    }

    fn next_batch(&mut self, checkpoint: Checkpoint) -> Result<RecordBatch, Error> {
        let rows = self.left.min(self.columns.max_rows());
        let batch = match &mut self.source {
            Source::Results(all) => Ok(all.slice(all.num_rows() - self.left, rows)),
            Source::Games(queue) => queue.take(rows, checkpoint)?.into_batch(),
        };
        (self.left, self.has_begun) = (self.left - rows, true);
        batch.map_err(Error::internal)
    }
}

impl Reply for Rows {
    fn next_cost(&self) -> Option<Cost> {
        if self.left == 0 && self.has_begun {
            return None;
        }
        let rows = self.left.min(self.columns.max_rows());
        let mut steps = ROW_STEPS * rows;
        if let Source::Games(queue) = &self.source {
            steps += queue.steps(rows);
        }
        let bytes = self.columns.max_bytes(rows);
        Some(Cost { bytes, steps })
    }

    fn write_next(
        &mut self,
        format: Format,
        checkpoint: Checkpoint,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        format.write(&self.next_response(checkpoint)?, out)
    }

    fn write_next_rows(&mut self, checkpoint: Checkpoint, out: &mut Vec<u8>) -> Result<(), Error> {
        let batch = self.next_batch(checkpoint)?;
        self.table.write(&batch, out).map_err(Error::internal)?;
        if self.left == 0 {
            PartedStream::finish(out);
        }
        Ok(())
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn moves_left(&self) -> usize {
        match self.source {
            Source::Results(_) => 0,
            Source::Games(_) => self.left,
        }
    }
}
