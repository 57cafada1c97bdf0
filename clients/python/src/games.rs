//! Many games, read once and then sent or solved in parts.

use std::ops::Range;

use game_analyzer::embed::{self, write_listed_game};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{Name, no_memory, reserve};
use crate::input::{self, Block};
use crate::{request::to_python, work};

/// Roughly, the nanoseconds to solve a number.
const NUMBER_STEPS: usize = 10;

#[pyclass(frozen, module = "gameanalyzer._native")]
pub struct Games {
    blocks: Vec<Block>,
    /// The moves of all games, and where each game's begin and the last one's end. Empty if none were given.
    sides: Vec<i32>,
    side_offsets: Vec<usize>,
}

#[pymethods]
impl Games {
    #[new]
    fn new(games: &Bound<PyAny>, played: Option<&Bound<PyAny>>) -> PyResult<Self> {
        let mut this = Self {
            blocks: input::read_games(games)?,
            sides: Vec::new(),
            side_offsets: Vec::new(),
        };
        if let Some(played) = played {
            this.read_played(played)?;
        }
        Ok(this)
    }

    fn __len__(&self) -> usize {
        self.blocks.last().map_or(0, Block::end)
    }

    /// Whether no game has moves.
    #[getter]
    fn unplayed(&self) -> bool {
        self.sides.is_empty()
    }

    /// The count and the size of the games from `start` on that make up one part: at least one
    /// game, if any is left. A game's size is its numbers and moves, and one.
    fn fit(&self, start: usize, max_games: usize, max_size: usize) -> (usize, usize) {
        let (mut count, mut size) = (0, 0);
        for (index, nums) in (start..).zip(self.from(start)).take(max_games) {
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
            (range.zip(self.from(start)))
                .try_for_each(|(index, nums)| write_listed_game(nums, self.played(index), &mut out))
        });
        written.map_err(no_memory)?;
        to_python(py, &out)
    }

    /// The Arrow stream of the results, solved in this process from the games' starts.
    fn results<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        count: usize,
        deadline: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let range = self.range(start, count)?;
        let mut games = Vec::with_capacity(range.len());
        games.extend(self.from(start).take(range.len()));
        let steps = games.iter().map(|nums| NUMBER_STEPS * nums.len()).sum();
        let stream = work::run(py, steps, deadline.as_ref(), |stop| {
            embed::results(start, &games, stop)
        })?;
        to_python(py, &stream)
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
            input::read_sides(&line?, Name(Some(index)), &mut self.sides)?;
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

    /// The numbers of each game from `start` on.
    fn from(&self, start: usize) -> impl Iterator<Item = &[i64]> {
        let first = self.blocks.partition_point(|block| block.end() <= start);
        (self.blocks[first..].iter()).flat_map(move |block| block.games_from(start))
    }

    fn played(&self, game: usize) -> &[i32] {
        match self.side_offsets.get(game..game + 2) {
            Some(&[start, end]) => &self.sides[start..end],
            _ => &[],
        }
    }
}
