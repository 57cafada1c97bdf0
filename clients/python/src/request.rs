//! Encodes a game.
//!
//! Protobuf messages merge when they are joined, so Python appends a request's other fields to these bytes.

use game_analyzer::embed::write_game;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{Name, no_memory};
use crate::{input, work};

/// `nums` and `played`, which are the first two fields of every request for one game.
#[pyfunction]
pub fn encode_game<'py>(
    nums: &Bound<'py, PyAny>,
    played: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let (py, mut numbers, mut sides, mut out) = (nums.py(), Vec::new(), Vec::new(), Vec::new());
    input::read_numbers(nums, Name(None), &mut numbers)?;
    input::read_sides(played, Name(None), &mut sides)?;
    work::copy(py, numbers.len(), || write_game(&numbers, &sides, &mut out)).map_err(no_memory)?;
    drop(numbers);
    to_python(py, &out)
}

/// Raises `MemoryError` where `PyBytes::new` would panic.
pub fn to_python<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
