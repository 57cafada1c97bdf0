//! Encodes moves as an Arrow IPC stream. Users store these tables, so a
//! column's name, place and type never change.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Int8Array, Int8DictionaryArray, Int32Array, Int64Array, RecordBatch, StringArray,
};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use crate::api::proto;
use crate::solver::Stakes;

/// The API allows 1 MiB, but buffers that large are mapped anew for each stream,
/// and faulting their pages in takes as long as all the rest.
const MAX_STREAM_BYTES: usize = 192 << 10;
/// More than the schema, the dictionaries and all padding take.
const HEADER_BYTES: usize = 8 << 10;

// The dictionaries. Sides and grades are in the order of the API's enums.
const SIDES: [&str; 2] = ["left", "right"];
const GRADES: [&str; 3] = ["best", "mistake", "blunder"];
const STAKES: [&str; 3] = ["none", "points", "game"];

/// Which columns a table has. Each kind has those of the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Columns {
    Moves,
    Evaluated,
    Graded,
}

impl Columns {
    /// With two for the bitmaps that say that no value is null.
    fn row_bytes(self) -> usize {
        2 + match self {
            Self::Moves => 38,
            Self::Evaluated => 54,
            Self::Graded => 64,
        }
    }

    /// The most rows in one stream.
    pub(crate) fn max_rows(self) -> usize {
        (MAX_STREAM_BYTES - HEADER_BYTES) / self.row_bytes()
    }

    /// A bound on the size of one stream, where there are so many rows to send.
    pub(crate) fn max_bytes(self, rows: usize) -> usize {
        HEADER_BYTES + rows.min(self.max_rows()) * self.row_bytes()
    }
}

impl proto::ReviewedMove {
    #[inline]
    pub(crate) fn stakes(&self) -> Stakes {
        let margins = (self.played_move.and_then(|played| played.evaluation)).unwrap_or_default();
        Stakes::between(margins.margin_if_left, margins.margin_if_right)
    }
}

/// Rows on their way into one stream. All must be filled.
pub(crate) struct Table {
    columns: Columns,
    filled: usize,
    game: Vec<i32>,
    ply: Vec<i32>,
    player: Vec<i8>,
    side: Vec<i8>,
    index: Vec<i32>,
    value: Vec<i64>,
    player_one_score: Vec<i64>,
    player_two_score: Vec<i64>,
    margin_if_left: Vec<i64>,
    margin_if_right: Vec<i64>,
    grade: Vec<i8>,
    points_lost: Vec<i64>,
    stakes: Vec<i8>,
}

impl Table {
    pub(crate) fn new(columns: Columns, rows: usize) -> Self {
        let [evaluated, graded] = [Columns::Evaluated, Columns::Graded]
            .map(|kind| if columns >= kind { rows } else { 0 });
        Self {
            columns,
            filled: 0,
            game: vec![0; rows],
            ply: vec![0; rows],
            player: vec![0; rows],
            side: vec![0; rows],
            index: vec![0; rows],
            value: vec![0; rows],
            player_one_score: vec![0; rows],
            player_two_score: vec![0; rows],
            margin_if_left: vec![0; evaluated],
            margin_if_right: vec![0; evaluated],
            grade: vec![0; graded],
            points_lost: vec![0; graded],
            stakes: vec![0; graded],
        }
    }

    /// Fills the next `count` rows, which all belong to one game.
    #[inline(always)]
    pub(super) fn fill(&mut self, game: i32, count: usize, moves: impl Iterator<Item = impl Row>) {
        let rows = self.filled..self.filled + count;
        self.game[rows.clone()].fill(game);
        self.filled = rows.end;
        // Unlike `next`, this is sure to be compiled into one loop.
        moves.take(count).fold(rows.start, |row, step| {
            step.put(row, self);
            row + 1
        });
    }

    /// A complete stream: the schema, the dictionaries and the rows.
    pub(crate) fn into_stream(self) -> Result<Vec<u8>, ArrowError> {
        let stream = Vec::with_capacity(self.columns.max_bytes(self.game.len()));
        let int32 = |values: Vec<i32>| Arc::new(Int32Array::from(values)) as ArrayRef;
        let int64 = |values: Vec<i64>| Arc::new(Int64Array::from(values)) as ArrayRef;
        let words = |keys: Vec<i8>, words: &[&str]| {
            let words = Arc::new(StringArray::from(words.to_vec()));
            Int8DictionaryArray::try_new(keys.into(), words)
                .map(|array| Arc::new(array) as ArrayRef)
        };
        let mut arrays = vec![
            ("game", int32(self.game)),
            ("ply", int32(self.ply)),
            ("player", Arc::new(Int8Array::from(self.player))),
            ("side", words(self.side, &SIDES)?),
            ("index", int32(self.index)),
            ("value", int64(self.value)),
            ("player_one_score", int64(self.player_one_score)),
            ("player_two_score", int64(self.player_two_score)),
        ];
        if self.columns >= Columns::Evaluated {
            arrays.extend([
                ("margin_if_left", int64(self.margin_if_left)),
                ("margin_if_right", int64(self.margin_if_right)),
            ]);
        }
        if self.columns == Columns::Graded {
            arrays.extend([
                ("grade", words(self.grade, &GRADES)?),
                ("points_lost", int64(self.points_lost)),
                ("stakes", words(self.stakes, &STAKES)?),
            ]);
        }
        let never_null = arrays.into_iter().map(|(name, array)| (name, array, false));
        let batch = RecordBatch::try_from_iter_with_nullable(never_null)?;
        let mut writer = StreamWriter::try_new(stream, batch.schema_ref())?;
        writer.write(&batch)?;
        writer.into_inner()
    }
}

pub(crate) trait Row {
    fn put(&self, row: usize, table: &mut Table);
}

impl Row for proto::Move {
    #[inline(always)]
    fn put(&self, row: usize, table: &mut Table) {
        table.ply[row] = self.ply;
        table.player[row] = self.player as i8;
        table.side[row] = self.side as i8 - 1;
        table.index[row] = self.index;
        table.value[row] = self.value;
        table.player_one_score[row] = self.player_one_score;
        table.player_two_score[row] = self.player_two_score;
        if let Some(evaluation) = self.evaluation {
            table.margin_if_left[row] = evaluation.margin_if_left;
            table.margin_if_right[row] = evaluation.margin_if_right;
        }
    }
}

impl Row for proto::ReviewedMove {
    #[inline(always)]
    fn put(&self, row: usize, table: &mut Table) {
        self.played_move.unwrap_or_default().put(row, table);
        table.grade[row] = self.grade as i8 - 1;
        table.points_lost[row] = self.points_lost;
        table.stakes[row] = match self.stakes() {
            Stakes::None => 0,
            Stakes::Points => 1,
            Stakes::Game => 2,
        };
    }
}
