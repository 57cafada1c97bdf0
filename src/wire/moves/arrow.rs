//! Encodes moves, or results, as Arrow batches. Users store these tables, so a
//! column's name, place and type never change.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Int8Array, Int8DictionaryArray, Int32Array, Int64Array, RecordBatch,
    StringArray,
};
use arrow_schema::ArrowError;

use super::{Moves, Step};
use crate::solver::Prediction;

/// The API allows 1 MiB, but buffers that large are mapped anew for each stream,
/// and faulting their pages in takes as long as all the rest.
const MAX_STREAM_BYTES: usize = 192 << 10;
/// More than the schema, the dictionaries and all padding take.
const HEADER_BYTES: usize = 8 << 10;

// The dictionaries. Each is in the order of the solver's enum.
const SIDES: [&str; 2] = ["left", "right"];
const BEST_SIDES: [&str; 3] = ["left", "right", "none"];
const GRADES: [&str; 3] = ["best", "mistake", "blunder"];
const STAKES: [&str; 3] = ["none", "points", "game"];

/// Which columns a table has. Each kind of moves has those of the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Columns {
    Results,
    Moves,
    Evaluated,
    Graded,
}

impl Columns {
    /// With two for the bitmaps that say that no value is null.
    fn row_bytes(self) -> usize {
        2 + match self {
            Self::Results => 31,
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

/// Moves on their way into one batch. All must be filled.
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

    pub(crate) fn into_batch(self) -> Result<RecordBatch, ArrowError> {
        let mut arrays = vec![
            ("game", int32(self.game)),
            ("ply", int32(self.ply)),
            ("player", int8(self.player)),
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
        batch(arrays)
    }
}

/// Of neighbouring games.
pub(crate) fn results_batch(
    first_game: usize,
    results: &[Prediction],
) -> Result<RecordBatch, ArrowError> {
    let small = |value: fn(&Prediction) -> i8| Vec::from_iter(results.iter().map(value));
    let figures = |value: fn(&Prediction) -> i64| int64(results.iter().map(value).collect());
    let margins = Int64Array::from(Vec::from_iter(results.iter().map(Prediction::margin)));
    let tied = BooleanArray::from_unary(&margins, |margin| margin == 0);
    let best_sides = small(|it| it.next.map_or(2, |next| next.best_side as i8));
    let games = first_game..first_game + results.len();
    let arrays = vec![
        ("game", int32(games.map(|game| game as i32).collect())),
        ("winner", int8(small(|it| it.winner() as i8 + 1))),
        ("tied", Arc::new(tied)),
        ("margin", Arc::new(margins)),
        ("player_one_score", figures(|it| it.scores.one)),
        ("player_two_score", figures(|it| it.scores.two)),
        ("best_side", words(best_sides, &BEST_SIDES)?),
    ];
    batch(arrays)
}

fn batch(arrays: Vec<(&str, ArrayRef)>) -> Result<RecordBatch, ArrowError> {
    let never_null = arrays.into_iter().map(|(name, array)| (name, array, false));
    RecordBatch::try_from_iter_with_nullable(never_null)
}

fn int8(values: Vec<i8>) -> ArrayRef {
    Arc::new(Int8Array::from(values))
}

fn int32(values: Vec<i32>) -> ArrayRef {
    Arc::new(Int32Array::from(values))
}

fn int64(values: Vec<i64>) -> ArrayRef {
    Arc::new(Int64Array::from(values))
}

fn words(keys: Vec<i8>, words: &[&str]) -> Result<ArrayRef, ArrowError> {
    let words = Arc::new(StringArray::from(words.to_vec()));
    Ok(Arc::new(Int8DictionaryArray::try_new(keys.into(), words)?))
}
