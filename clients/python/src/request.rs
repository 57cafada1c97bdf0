//! Encodes a game.
//!
//! Protobuf messages merge when they are joined, so Python appends a request's other fields to these bytes.

use game_analyzer::embed::proto;
use prost::Message;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::input::{self, Name};
use crate::{error::reserve, work};

/// `nums` and `played`, which are the first two fields of every request for one game.
#[pyfunction]
pub fn encode_game<'py>(
    nums: &Bound<'py, PyAny>,
    played: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyBytes>> {
    let (py, mut game, mut out) = (nums.py(), proto::Game::default(), Vec::new());
    input::read_numbers(nums, Name::Only, &mut game.nums)?;
    input::read_sides(played, Name::Only, &mut game.played)?;
    work::copy(py, game.nums.len(), || encode(&game, &mut out))?;
    drop(game);
    to_python(py, &out)
}

pub fn encode(message: &impl Message, out: &mut Vec<u8>) -> PyResult<()> {
    reserve(out, message.encoded_len())?;
    message.encode(out).expect("a Vec grows as needed");
    Ok(())
}

/// Raises `MemoryError` where `PyBytes::new` would panic.
pub fn to_python<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
