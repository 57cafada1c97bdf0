//! Encodes moves as an Arrow IPC stream. Users store these tables, so a
//! column's name, place and type never change.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Int8Array, Int8DictionaryArray, Int32Array, Int64Array, RecordBatch, StringArray,
};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::{Moves, Step};

/// The API allows 1 MiB, but buffers that large are mapped anew for each stream,
/// and faulting their pages in takes as long as all the rest.
const MAX_STREAM_BYTES: usize = 192 << 10;
/// More than the schema, the dictionaries and all padding take.
const HEADER_BYTES: usize = 8 << 10;

// The dictionaries. Each is in the order of the solver's enum.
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
    pub(crate) fn fill(&mut self, game: i32, count: usize, moves: &mut Moves) {
        let mut row = self.filled;
        self.filled += count;
        self.game[row..self.filled].fill(game);
        moves.take(
            count,
            #[inline(always)]
            |step| {
                self.put(row, step);
                row += 1;
            },
        );
    }

    #[inline(always)]
    fn put(&mut self, row: usize, step: Step) {
        let (played, evaluation) = step.played();
        self.ply[row] = played.ply as i32;
        self.player[row] = played.player as i8 + 1;
        self.side[row] = played.side as i8;
        self.index[row] = played.index as i32;
        self.value[row] = played.value;
        self.player_one_score[row] = played.scores.one;
        self.player_two_score[row] = played.scores.two;
        if let Some(evaluation) = evaluation {
            self.margin_if_left[row] = evaluation.margin_if_left;
            self.margin_if_right[row] = evaluation.margin_if_right;
        }
        if let Step::Reviewed(step) = step {
            self.grade[row] = step.grade as i8;
            self.points_lost[row] = step.points_lost;
            self.stakes[row] = step.evaluation.stakes() as i8;
        }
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
