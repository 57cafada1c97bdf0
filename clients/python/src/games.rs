//! Many games, read once and then sent or solved in parts.

use std::ops::Range;

use game_analyzer::embed::{self, proto::Failure, write_listed_game};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::error::{
    INVALID_NUMBER, SCORE_OVERFLOW, bad_response, check_memory, exception, failure, no_memory,
    reserve,
};
use crate::input::{self, Blocks, Name, magnitude};
use crate::table::{Source, Table};
use crate::{request::to_python, results, work};

#[pyclass(module = "gameanalyzer._native")]
pub struct Games {
    blocks: Blocks,
    /// The moves of all games, and where each game's begin and the last one's end. Empty if none were given.
    sides: Vec<i32>,
    side_offsets: Vec<usize>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(games: &Bound<PyAny>, played: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let mut this = Self {
            blocks: Blocks::read(games)?,
            sides: Vec::new(),
            side_offsets: Vec::new(),
        };
        if let Some(played) = played {
            this.read_played(played)?;
        }
        Ok(this)
    }

    fn __len__(&self) -> usize {
        self.blocks.len()
    }

    /// Whether no game has moves.
    #[getter]
    fn unplayed(&self) -> bool {
        self.sides.is_empty()
    }

    /// The games that are left out, by their index: `None` for a null, or else the error.
    fn missing<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let missing = py.get_type::<PyDict>().call0()?.cast_into::<PyDict>()?;
        for (&index, cause) in &self.blocks.missing {
            check_memory(0)?;
            let error = cause
                .clone()
                .map(|it| exception(py, it, None))
                .transpose()?;
            missing.set_item(results::integer(py, index as i64)?, error)?;
        }
        Ok(missing)
    }

    /// Sends the empty game in its place.
    fn leave_out(&mut self, index: usize) -> PyResult<()> {
        self.blocks.leave_out(index, None)
    }

    /// Leaves out the games that a service would refuse.
    fn check(&mut self) -> PyResult<()> {
        self.leave_out_each(|this, index, nums| {
            let (moves, numbers) = (this.played(index).len(), nums.len());
            let error = game_analyzer::Error::TooManyMoves { moves, numbers };
            match magnitude(nums) {
                None => Some(input::overflow(None)),
                Some(_) => (moves > numbers).then(|| embed::Error::from(error).into()),
            }
        })
    }

    /// The places of a table's decimal columns: those `wanted`, or the most that a game needs.
    /// `None` for columns of integers. Leaves out the games that do not fit them.
    fn scale(&mut self, wanted: Option<u8>) -> PyResult<Option<u8>> {
        let Blocks {
            places, missing, ..
        } = &mut self.blocks;
        for &index in missing.keys() {
            places.get_mut(index).map(std::mem::take);
        }
        let most = places.iter().copied().max().unwrap_or(0);
        let Some(scale) = wanted.or((most > 0).then_some(most)) else {
            return Ok(None);
        };
        let (count, places) = (self.blocks.len(), &mut self.blocks.places);
        reserve(places, count - places.len())?;
        places.resize(count, 0);
        if most > scale || !embed::fits(u64::MAX / 2, scale) {
            self.leave_out_each(|this, index, nums| {
                misfit(nums, this.blocks.places[index], scale)
            })?;
            self.blocks
                .places
                .iter_mut()
                .for_each(|it| *it = scale.min(*it));
        }
        Ok(Some(scale))
    }

    /// A part of the table, with decimal columns of this `scale`.
    fn with_points<'py>(
        &self,
        py: Python<'py>,
        stream: &[u8],
        scale: u8,
    ) -> PyResult<Bound<'py, PyBytes>> {
        check_memory(0)?;
        let stream = embed::with_points(stream, &self.blocks.places, scale);
        to_python(py, &stream.map_err(|it| bad_response(py, it))?)
    }

    /// The results of BatchPredict for the games from `start` on.
    fn decode<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        response: &[u8],
    ) -> PyResult<Bound<'py, PyAny>> {
        results::batch(
            py,
            response,
            self.blocks.places.get(start..).unwrap_or_default(),
        )
    }

    /// The count and the size of the games from `start` on that make up one part: at least one
    /// game, if any is left. A game's size is its numbers and moves, and one.
    fn fit(&self, start: usize, max_games: usize, max_size: usize) -> (usize, usize) {
        let (mut count, mut size) = (0, 0);
        for (index, nums) in (start..).zip(self.blocks.from(start)).take(max_games) {
            let more = nums.len() + self.played(index).len() + 1;
            if count > 0 && size + more > max_size {
                break;
            }
            (count, size) = (count + 1, size + more);
        }
        (count, size)
    }

    /// The field `games`, which BatchPredict and Export share.
    fn encode<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        count: usize,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (range, mut out) = (self.range(start, count)?, Vec::new());
        let written = work::copy(py, self.fit(start, count, usize::MAX).1, || {
            (range.zip(self.blocks.from(start)))
                .try_for_each(|(index, nums)| write_listed_game(nums, self.played(index), &mut out))
        });
        written.map_err(no_memory)?;
        to_python(py, &out)
    }

    /// The table of their lines or their results, solved in this process from the games' starts.
    fn solve(
        &self,
        py: Python,
        has_lines: bool,
        scale: Option<u8>,
        threads: usize,
        deadline: Option<Py<PyAny>>,
    ) -> PyResult<Table> {
        let games = &self.blocks;
        Source {
            games,
            has_lines,
            scale,
        }
        .solve(py, threads, deadline.as_ref())
    }
}

impl Games {
    fn read_played(&mut self, played: &Bound<PyAny>) -> PyResult<()> {
        let games = self.__len__();
        reserve(&mut self.side_offsets, games + 2)?;
        self.side_offsets.push(0);
        let lines = input::iterate(played, "played", "a sequence with the moves of each game")?;
        for (index, line) in lines.take(games + 1).enumerate() {
            played.py().check_signals()?;
            if let Err(bad) = input::read_sides(&line?, Name(Some(index)), &mut self.sides)? {
                self.blocks.leave_out(index, Some(bad))?;
            }
            self.side_offsets.push(self.sides.len());
        }
        let found = match self.side_offsets.len() - 1 {
            lines if lines == games => return Ok(()),
            lines if lines > games => "more".to_owned(),
            lines => lines.to_string(),
        };
        let message =
            format!("played needs an entry for each of the {games} games, but has {found}");
        Err(PyValueError::new_err(message))
    }

    fn range(&self, start: usize, count: usize) -> PyResult<Range<usize>> {
        let end = start
            .checked_add(count)
            .filter(|&end| end <= self.__len__());
        Ok(start..end.ok_or_else(|| PyIndexError::new_err("there are fewer games"))?)
    }

    fn leave_out_each(
        &mut self,
        fault: impl Fn(&Self, usize, &[i64]) -> Option<Failure>,
    ) -> PyResult<()> {
        let mut found = Vec::new();
        for (index, nums) in self.blocks.from(0).enumerate() {
            if let Some(fault) = fault(self, index, nums) {
                check_memory(0).and_then(|()| reserve(&mut found, 1))?;
                found.push((index, fault));
            }
        }
        (found.into_iter()).try_for_each(|(index, it)| self.blocks.leave_out(index, Some(it)))
    }

    fn played(&self, game: usize) -> &[i32] {
        match self.side_offsets.get(game..game + 2) {
            Some(&[start, end]) if !self.blocks.missing.contains_key(&game) => {
                &self.sides[start..end]
            }
            _ => &[],
        }
    }
}

/// Why a game with so many `places` does not fit columns of `scale`.
fn misfit(nums: &[i64], places: u8, scale: u8) -> Option<Failure> {
    if let Some(zeros) = scale.checked_sub(places) {
        if embed::fits(magnitude(nums)?, zeros) {
            return None;
        }
        let message = format!("with {scale} decimal places, its figures need more than 38 digits");
        return Some(failure(SCORE_OVERFLOW, message));
    }
    let numbers = nums.iter().map(|&it| embed::with_point(it, places));
    let (index, it) = (numbers.enumerate()).find(|(_, it)| it.places() > scale.into())?;
    let message =
        format!("nums[{index}] is {it}, which needs more decimal places than places={scale}");
    Some(failure(INVALID_NUMBER, message))
}
