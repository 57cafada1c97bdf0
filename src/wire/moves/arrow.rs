//! Encodes moves, or results, as Arrow batches. Users store these tables, so a
//! column's name, place and type never change.

use std::{hint::select_unpredictable, sync::Arc};

use arrow_array::{
    ArrayRef, BooleanArray, Int8Array, Int8DictionaryArray, Int32Array, Int64Array, RecordBatch,
    StringArray,
};
use arrow_schema::ArrowError;

use super::{Moves, Step};
use crate::native::heap::{self, zeros};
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
    pub(crate) fn row_bytes(self) -> usize {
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
            game: zeros(rows),
            ply: zeros(rows),
            player: zeros(rows),
            side: zeros(rows),
            index: zeros(rows),
            value: zeros(rows),
            player_one_score: zeros(rows),
            player_two_score: zeros(rows),
            margin_if_left: zeros(evaluated),
            margin_if_right: zeros(evaluated),
            grade: zeros(graded),
            points_lost: zeros(graded),
            stakes: zeros(graded),
        }
    }

    /// Fills `count` rows from `row` on, which all belong to one game.
    pub(crate) fn fill(&mut self, mut row: usize, game: i32, count: usize, moves: &mut Moves) {
        self.game[row..][..count].fill(game);
        moves.take(
            count,
            #[inline(always)]
            |step| {
                self.put(row, step);
                row += 1;
            },
        );
    }

    /// The same for a small game, whose `line` has a bit for each ply that takes from the right.
    /// It spoils the rows of the next games, so those must be filled later.
    #[inline(always)]
    pub(crate) fn fill_line(&mut self, row: usize, game: i32, nums: &[i64], line: u32) {
        // A loop of a fixed length is a few vector instructions.
        let (len, rows) = (nums.len(), self.game.len() - row);
        if len <= 16 && rows >= 16 {
            self.fill_plies(row, 16, game, line);
        } else {
            self.fill_plies(row, len, game, line);
        }
        let (indexes, values) = (&mut self.index[row..][..len], &mut self.value[row..][..len]);
        let ones = &mut self.player_one_score[row..][..len];
        let twos = &mut self.player_two_score[row..][..len];
        let (mut start, mut one, mut sum) = (0, 0, 0);
        for ply in 0..len {
            let is_right = line >> ply & 1 == 1;
            let index = start + select_unpredictable(is_right, len - 1 - ply, 0);
            let value = nums[index];
            start += usize::from(!is_right);
            (one, sum) = (
                one + select_unpredictable(ply % 2 == 0, value, 0),
                sum + value,
            );
            (indexes[ply], values[ply], ones[ply], twos[ply]) =
                (index as i32, value, one, sum - one);
        }
    }

    #[inline(always)]
    fn fill_plies(&mut self, row: usize, count: usize, game: i32, line: u32) {
        self.game[row..][..count].fill(game);
        (self.ply[row..][..count].iter_mut().enumerate())
            .for_each(|(ply, it)| *it = ply as i32 + 1);
        (self.player[row..][..count].iter_mut().enumerate())
            .for_each(|(ply, it)| *it = ply as i8 % 2 + 1);
        (self.side[row..][..count].iter_mut().enumerate())
            .for_each(|(ply, it)| *it = (line >> ply & 1) as i8);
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

/// The results of neighbouring games, on their way into one batch. All must be set.
pub(crate) struct Results {
    player_one_score: Vec<i64>,
    player_two_score: Vec<i64>,
    best_side: Vec<i8>,
}

impl Results {
    pub(crate) fn new(games: usize) -> Self {
        Self {
            player_one_score: zeros(games),
            player_two_score: zeros(games),
            best_side: zeros(games),
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, row: usize, it: Prediction) {
        self.player_one_score[row] = it.scores.one;
        self.player_two_score[row] = it.scores.two;
        self.best_side[row] = it.next.map_or(2, |next| next.best_side as i8);
    }

    pub(crate) fn into_batch(self, first_game: usize) -> Result<RecordBatch, ArrowError> {
        let scores = self.player_one_score.iter().zip(&self.player_two_score);
        let mut margins = heap::buffer(scores.len());
        margins.extend(scores.map(|(one, two)| one - two));
        let games = (first_game..first_game + margins.len()).map(|game| game as i32);
        let winners = Vec::from_iter(margins.iter().map(|&it| 1 + i8::from(it < 0)));
        let margins = Int64Array::from(margins);
        let tied = BooleanArray::from_unary(&margins, |margin| margin == 0);
        batch(vec![
            ("game", int32(games.collect())),
            ("winner", int8(winners)),
            ("tied", Arc::new(tied)),
            ("margin", Arc::new(margins)),
            ("player_one_score", int64(self.player_one_score)),
            ("player_two_score", int64(self.player_two_score)),
            ("best_side", words(self.best_side, &BEST_SIDES)?),
        ])
    }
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
