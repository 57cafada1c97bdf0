//! A table that is solved in this process, and handed to pyarrow without a copy.

use std::ops::{Range, RangeInclusive};

use arrow_array::{RecordBatch, RecordBatchIterator, ffi_stream::FFI_ArrowArrayStream};
use game_analyzer::embed::{self, Error, Stop};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::{input::Blocks, threads, work};

/// Roughly, the nanoseconds to solve a number.
const NUMBER_STEPS: usize = 10;
/// The numbers in a part. Fewer are not worth a thread, and more would keep a signal waiting.
const PART_NUMBERS: RangeInclusive<usize> = 1 << 17..=1 << 22;
/// So that a thread that is held up leaves the others little to wait for.
const PARTS_FOR_A_THREAD: usize = 4;

#[pyclass(frozen, module = "gameanalyzer._native")]
pub struct Table(Vec<RecordBatch>);

#[pymethods]
impl Table {
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        // The interface lets a producer keep its own schema.
        drop(requested_schema);
        let batches = self.0.clone().into_iter().map(Ok);
        let batches = RecordBatchIterator::new(batches, self.0[0].schema());
        let stream = FFI_ArrowArrayStream::new(Box::new(batches));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }
}

/// What a table is made of.
pub struct Source<'a> {
    pub games: &'a Blocks,
    pub has_lines: bool,
    /// That of decimal columns.
    pub scale: Option<u8>,
}

impl Source<'_> {
    pub fn solve(
        &self,
        py: Python,
        threads: usize,
        deadline: Option<&Py<PyAny>>,
    ) -> PyResult<Table> {
        let size = self.games.numbers() + self.games.len();
        let share = if threads > 1 {
            size / (PARTS_FOR_A_THREAD * threads)
        } else {
            size
        };
        let parts = size.div_ceil(share.clamp(*PART_NUMBERS.start(), *PART_NUMBERS.end()));
        let (games, parts) = (self.games.len(), parts.clamp(1, self.games.len().max(1)));
        let batches = work::run(py, NUMBER_STEPS * size, deadline, |stop| {
            threads::map(parts, threads, stop, |part, stop| {
                self.batch(part * games / parts..(part + 1) * games / parts, stop)
            })
        });
        batches.map(Table)
    }

    fn batch(&self, games: Range<usize>, stop: Stop) -> Result<RecordBatch, Error> {
        let nums = self.games.finder();
        let batch = match self.has_lines {
            true => embed::lines(games, nums, stop),
            false => embed::results(games, nums, stop),
        }?;
        match self.scale {
            Some(scale) => embed::batch_with_points(&batch, &self.games.places, scale),
            None => Ok(batch),
        }
    }
}
