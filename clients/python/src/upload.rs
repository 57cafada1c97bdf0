//! Cuts a game of any length and any numbers into the messages of Solve.

use std::sync::{Mutex, PoisonError};

use game_analyzer::embed::proto::SolveRequest;
use prost::Message;
use pyo3::{prelude::*, types::PyBytes};

use crate::error::refuse;
use crate::input::{Name, Number, Reader};
use crate::request::to_python;

/// At up to 43 bytes each, so many stay under 1 MiB.
const MAX_DECIMALS: usize = 10_000;

/// Yields the messages, a few at a time.
#[pyclass(module = "gameanalyzer._native")]
pub struct Upload {
    reader: Mutex<Reader>,
    /// The index of the next number.
    #[pyo3(get)]
    index: usize,
}

#[pymethods]
impl Upload {
    /// `start` is where these numbers stand in the game, for errors.
    #[new]
    fn new(nums: &Bound<PyAny>, start: usize) -> PyResult<Self> {
        Ok(Self {
            reader: Mutex::new(Reader::new(nums, Name(None))?),
            index: start,
        })
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Vec<Bound<'py, PyBytes>>>> {
        let reader = self
            .reader
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        let mut numbers = Vec::new();
        if !reader.refill(py, &mut numbers)? {
            return Ok(None);
        }
        let start = self.index;
        self.index += numbers.len();
        let parts = match raw(&numbers) {
            Some(part) => vec![part],
            None => decimals(py, &numbers, start)?,
        };
        let encoded = parts.iter().map(|it| to_python(py, &it.encode_to_vec()));
        encoded.collect::<PyResult<_>>().map(Some)
    }
}

/// `None` unless all are 64-bit integers.
fn raw(numbers: &[Number]) -> Option<SolveRequest> {
    let mut bytes = Vec::with_capacity(numbers.len() * size_of::<i64>());
    for number in numbers {
        let Number::Integer(value) = number else {
            return None;
        };
        bytes.extend_from_slice(&value.to_le_bytes());
    }
    Some(SolveRequest {
        raw_nums: bytes.into(),
        ..Default::default()
    })
}

fn decimals(py: Python, numbers: &[Number], start: usize) -> PyResult<Vec<SolveRequest>> {
    let mut parts = vec![SolveRequest::default(); numbers.len().div_ceil(MAX_DECIMALS)];
    for (offset, number) in numbers.iter().enumerate() {
        let number = (number.to_decimal(start + offset)?).map_err(|it| refuse(py, it))?;
        parts[offset / MAX_DECIMALS]
            .decimal_nums
            .push(number.to_string());
    }
    Ok(parts)
}
