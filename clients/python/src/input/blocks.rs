//! Reads many games into blocks. An Arrow column of `int64` lists is not copied.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array, types::Int64Type};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::{Reader, arrow, buffer, is_list, iterate, plain, read_numbers, unwrapped};
use crate::error::{INVALID_NUMBER, Name, reserve};

/// Neighbouring games, with their numbers in one array.
pub struct Block {
    /// The index of its first game.
    start: usize,
    nums: Int64Array,
    /// Where each game begins in `nums`, and where the last one ends.
    offsets: Vec<usize>,
}

impl Block {
    /// The index after its last game.
    pub fn end(&self) -> usize {
        self.start + self.offsets.len() - 1
    }

    /// Its games whose index is at least `first`.
    pub fn games_from(&self, first: usize) -> impl Iterator<Item = &[i64]> {
        let nums: &[i64] = self.nums.values();
        let offsets = &self.offsets[first.saturating_sub(self.start)..];
        offsets
            .array_windows()
            .map(|&[start, end]| &nums[start..end])
    }

    /// `reader` has the numbers of all games in a row.
    fn read(py: Python, start: usize, offsets: Vec<usize>, reader: Reader) -> PyResult<Self> {
        let mut nums = Vec::new();
        reader.read_integers(py, &mut nums, |index| {
            let game = offsets.partition_point(|&offset| offset <= index) - 1;
            (Name(Some(start + game)), index - offsets[game])
        })?;
        Ok(Self::new(start, nums.into(), offsets))
    }

    fn new(start: usize, nums: Int64Array, offsets: Vec<usize>) -> Self {
        Self {
            start,
            nums,
            offsets,
        }
    }
}

pub fn read_games(games: &Bound<PyAny>) -> PyResult<Vec<Block>> {
    let py = games.py();
    if !is_list(games) {
        if let Some(array) = buffer::Rows::open(games, 2)? {
            let offsets = collect((0..array.rows + 1).map(|row| row * array.width))?;
            return Ok(vec![Block::read(py, 0, offsets, Reader::Buffer(array))?]);
        }
        if let Some(mut column) = arrow::Column::of_lists(games)? {
            let mut blocks = Vec::new();
            while let Some(lists) = column.next_chunk().transpose()? {
                py.check_signals()?;
                reserve(&mut blocks, 1)?;
                blocks.push(from_lists(py, blocks.last().map_or(0, Block::end), &lists)?);
            }
            return Ok(blocks);
        }
        if let Some(items) = unwrapped(games, "container")? {
            return read_games(&items);
        }
    }
    let (mut nums, mut offsets) = (Vec::new(), vec![0]);
    for (index, game) in iterate(games, "games", "a sequence of arrays")?.enumerate() {
        let game = plain(&game?)?;
        if game.is_none() {
            return Err(null_game(py, index));
        }
        read_numbers(&game, Name(Some(index)), &mut nums)?;
        reserve(&mut offsets, 1)?;
        offsets.push(nums.len());
    }
    Ok(vec![Block::new(0, nums.into(), offsets)])
}

fn from_lists(py: Python, start: usize, lists: &ArrayRef) -> PyResult<Block> {
    if lists.null_count() > 0 {
        let index = (0..lists.len())
            .take_while(|&it| lists.is_valid(it))
            .count();
        return Err(null_game(py, start + index));
    }
    // A negative offset becomes one past the end.
    let (mut offsets, values) = if let Some(lists) = lists.as_list_opt::<i32>() {
        (
            collect(lists.offsets().iter().map(|&it| it as usize))?,
            lists.values(),
        )
    } else if let Some(lists) = lists.as_list_opt::<i64>() {
        (
            collect(lists.offsets().iter().map(|&it| it as usize))?,
            lists.values(),
        )
    } else {
        let lists = lists.as_fixed_size_list();
        let width = lists.value_length() as usize;
        (
            collect((0..lists.len() + 1).map(|row| row * width))?,
            lists.values(),
        )
    };
    let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
    if !offsets.is_sorted() || last > values.len() {
        return Err(PyValueError::new_err(
            "the Arrow column has damaged offsets",
        ));
    }
    offsets.iter_mut().for_each(|offset| *offset -= first);
    let values = values.slice(first, last - first);
    match values.as_primitive_opt::<Int64Type>() {
        Some(nums) if nums.null_count() == 0 => Ok(Block::new(start, nums.clone(), offsets)),
        _ => {
            let numbers = arrow::Numbers::of(values).expect("the column's type was checked");
            Block::read(py, start, offsets, Reader::Arrow(numbers))
        }
    }
}

fn collect(offsets: impl ExactSizeIterator<Item = usize>) -> PyResult<Vec<usize>> {
    let mut collected = Vec::new();
    reserve(&mut collected, offsets.len())?;
    collected.extend(offsets);
    Ok(collected)
}

fn null_game(py: Python, index: usize) -> PyErr {
    Name(Some(index)).error(py, INVALID_NUMBER, "nums is null")
}
