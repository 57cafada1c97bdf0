//! Reads many games into blocks of whole units. An Arrow column of `int64` lists is not copied.

use std::{cell::Cell, collections::BTreeMap};

use arrow_array::types::{Decimal128Type, Int64Type};
use arrow_array::{Array, ArrayRef, Int32Array, Int64Array, cast::AsArray};
use game_analyzer::embed::proto::Failure;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::decimal_lists::Narrowing;
use super::{Gatherer, Name, Reader, arrow, buffer, is_list, is_null, iterate, plain, unwrapped};
use crate::error::{check_memory, reserve};

/// Games in order.
#[derive(Default)]
pub struct Blocks {
    blocks: Vec<Block>,
    /// Each game's decimal places, up to the last game that has any.
    pub places: Vec<u8>,
    /// The games that are left out, with why unless they are null. Each counts as the empty game.
    pub missing: BTreeMap<usize, Option<Failure>>,
}

/// Neighbouring games, with their numbers in one array.
struct Block {
    /// The index of its first game.
    start: usize,
    nums: Int64Array,
    offsets: Offsets,
}

/// Where each game begins among the numbers, and where the last one ends.
enum Offsets {
    Own(Vec<usize>),
    /// Copying a column's would take a quarter of the time of solving its games.
    Shared(Int32Array),
}

impl Block {
    /// The index after its last game.
    #[inline(always)]
    fn end(&self) -> usize {
        self.start
            + match &self.offsets {
                Offsets::Own(offsets) => offsets.len() - 1,
                Offsets::Shared(offsets) => offsets.values().len() - 1,
            }
    }

    /// Of the game with this index.
    #[inline(always)]
    fn offset(&self, index: usize) -> usize {
        match &self.offsets {
            Offsets::Own(offsets) => offsets[index - self.start],
            Offsets::Shared(offsets) => offsets.values()[index - self.start] as usize,
        }
    }
}

impl Blocks {
    pub fn len(&self) -> usize {
        self.blocks.last().map_or(0, Block::end)
    }

    /// How many all games have.
    pub fn numbers(&self) -> usize {
        (self.blocks.iter())
            .map(|it| it.offset(it.end()) - it.offset(it.start))
            .sum()
    }

    /// Finds the numbers of a game by its index, most quickly near the one before.
    pub fn finder<'a>(&'a self) -> impl Fn(usize) -> &'a [i64] + Clone {
        let latest = Cell::new(self.blocks.first());
        #[inline(always)]
        move |index| {
            let block = latest
                .get()
                .filter(|it| (it.start..it.end()).contains(&index));
            let block = block.unwrap_or_else(|| {
                &self.blocks[self.blocks.partition_point(|it| it.end() <= index)]
            });
            latest.set(Some(block));
            match !self.missing.is_empty() && self.missing.contains_key(&index) {
                true => &[],
                false => &block.nums.values()[block.offset(index)..block.offset(index + 1)],
            }
        }
    }

    /// The numbers of each game from `first` on.
    pub fn from(&self, first: usize) -> impl Iterator<Item = &[i64]> {
        (first..self.len()).map(self.finder())
    }

    pub fn read(games: &Bound<PyAny>) -> PyResult<Self> {
        let (py, mut this) = (games.py(), Self::default());
        if !is_list(games) {
            if let Some(array) = buffer::Rows::open(games, 2)? {
                let offsets = collect((0..array.rows + 1).map(|row| row * array.width))?;
                this.add_flat(py, offsets, Reader::Buffer(array))?;
                return Ok(this);
            }
            if let Some(mut column) = arrow::Column::of_lists(games)? {
                while let Some(lists) = column.next_chunk().transpose()? {
                    py.check_signals()?;
                    this.add_lists(py, &lists)?;
                }
                return Ok(this);
            }
            if let Some(items) = unwrapped(games, "container")? {
                return Self::read(&items);
            }
        }
        let (mut nums, mut offsets) = (Vec::new(), vec![0]);
        for (index, game) in iterate(games, "games", "a sequence of arrays")?.enumerate() {
            let game = plain(&game?)?;
            if is_null(&game)? {
                py.check_signals()?;
                this.leave_out(index, None)?;
            } else {
                let reader = Reader::new(&game, Name(Some(index)))?;
                this.note(index, Gatherer::new(&mut nums).read(py, reader)?.narrow()?)?;
            }
            reserve(&mut offsets, 1)?;
            offsets.push(nums.len());
        }
        this.add(nums.into(), Offsets::Own(offsets))?;
        Ok(this)
    }

    /// The first cause counts.
    pub fn leave_out(&mut self, index: usize, cause: Option<Failure>) -> PyResult<()> {
        self.missing.entry(index).or_insert(cause);
        check_memory(0)
    }

    /// Takes a game's places, or its failure.
    fn note(&mut self, index: usize, places: Result<u8, Failure>) -> PyResult<()> {
        match places {
            Ok(0) => {}
            Ok(places) => {
                let more = index + 1 - self.places.len();
                reserve(&mut self.places, more)?;
                self.places.resize(index, 0);
                self.places.push(places);
            }
            Err(bad) => self.leave_out(index, Some(bad))?,
        }
        Ok(())
    }

    fn add(&mut self, nums: Int64Array, offsets: Offsets) -> PyResult<()> {
        let start = self.len();
        reserve(&mut self.blocks, 1)?;
        self.blocks.push(Block {
            start,
            nums,
            offsets,
        });
        Ok(())
    }

    /// `reader` has the numbers of all games in a row.
    fn add_flat(
        &mut self,
        py: Python,
        mut offsets: Vec<usize>,
        mut reader: Reader,
    ) -> PyResult<()> {
        let (mut nums, mut chunk, mut used, mut read) = (Vec::new(), Vec::new(), 0, 0);
        reserve(&mut nums, offsets[offsets.len() - 1])?;
        for (index, end) in (self.len()..).zip(&mut offsets[1..]) {
            let mut game = Gatherer::new(&mut nums);
            while read < *end {
                if used == chunk.len() {
                    used = 0;
                    if !reader.refill(py, &mut chunk)? {
                        return Err(damaged());
                    }
                }
                let count = (*end - read).min(chunk.len() - used);
                game.extend(&chunk[used..][..count])?;
                (used, read) = (used + count, read + count);
            }
            self.note(index, game.narrow()?)?;
            *end = nums.len();
        }
        self.add(nums.into(), Offsets::Own(offsets))
    }

    fn add_lists(&mut self, py: Python, lists: &ArrayRef) -> PyResult<()> {
        if let Some(nulls) = lists.nulls() {
            for (index, _) in (self.len()..).zip(nulls).filter(|it| !it.1) {
                self.leave_out(index, None)?;
            }
        }
        if let Some(lists) = lists.as_list_opt::<i32>()
            && let Some(nums) = lists.values().as_primitive_opt::<Int64Type>()
            && let offsets @ [0..=i32::MAX, .., last] = lists.value_offsets()
            && nums.null_count() == 0
            && offsets.is_sorted()
            && *last as usize <= nums.len()
        {
            let offsets = Int32Array::new(lists.offsets().inner().clone(), None);
            return self.add(nums.clone(), Offsets::Shared(offsets));
        }
        let (offsets, values) = flatten(lists)?;
        match values.as_primitive_opt::<Int64Type>() {
            Some(nums) if nums.null_count() == 0 => self.add(nums.clone(), Offsets::Own(offsets)),
            _ if values.as_primitive_opt::<Decimal128Type>().is_some() => {
                self.add_decimals(py, offsets, &values)
            }
            _ => self.add_flat(py, offsets, numbers(values)),
        }
    }

    fn add_decimals(
        &mut self,
        py: Python,
        mut offsets: Vec<usize>,
        values: &ArrayRef,
    ) -> PyResult<()> {
        let decimals = values.as_primitive::<Decimal128Type>();
        let (mut narrowing, all) = (
            Narrowing::new(decimals.scale() as u8),
            &decimals.values()[..],
        );
        let (mut nums, mut start, nulls) = (Vec::new(), 0, decimals.nulls());
        reserve(&mut nums, all.len())?;
        for (index, end) in (self.len()..).zip(&mut offsets[1..]) {
            let is_complete = nulls.is_none_or(|it| (start..*end).all(|place| it.is_valid(place)));
            let quick = is_complete.then(|| narrowing.append(&all[start..*end], &mut nums));
            let places = match quick.flatten() {
                Some(places) => Ok(places),
                None => {
                    let reader = numbers(values.slice(start, *end - start));
                    Gatherer::new(&mut nums).read(py, reader)?.narrow()?
                }
            };
            self.note(index, places)?;
            start = std::mem::replace(end, nums.len());
        }
        self.add(nums.into(), Offsets::Own(offsets))
    }
}

fn numbers(values: ArrayRef) -> Reader {
    Reader::Arrow(arrow::Numbers::of(values).expect("the column's type was checked"))
}

/// Where each list begins, from 0, and the values of all.
fn flatten(lists: &ArrayRef) -> PyResult<(Vec<usize>, ArrayRef)> {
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
        return Err(damaged());
    }
    offsets.iter_mut().for_each(|offset| *offset -= first);
    Ok((offsets, values.slice(first, last - first)))
}

fn damaged() -> PyErr {
    PyValueError::new_err("the Arrow column has damaged offsets")
}

fn collect(offsets: impl ExactSizeIterator<Item = usize>) -> PyResult<Vec<usize>> {
    let mut collected = Vec::new();
    reserve(&mut collected, offsets.len())?;
    collected.extend(offsets);
    Ok(collected)
}
