//! Failures, as Python's exceptions.

use std::fmt::Display;

use game_analyzer::embed::{Error, memory, proto::Failure};
use pyo3::exceptions::PyMemoryError;
use pyo3::{prelude::*, types::PyString};

// A status code and a reason.
pub const INVALID_NUMBER: (i32, &str) = (3, "INVALID_NUMBER");
pub const INVALID_SIDE: (i32, &str) = (3, "INVALID_SIDE");
pub const TOO_LARGE: (i32, &str) = (8, "REQUEST_TOO_LARGE");
pub const SCORE_OVERFLOW: (i32, &str) = (11, "SCORE_OVERFLOW");
/// Has no reason, as no service raised it.
const DATA_LOSS: (i32, &str) = (15, "");

/// A value, or why its game cannot be played. The outer error is Python's own.
pub type Checked<T> = PyResult<Result<T, Failure>>;

pub fn failure((code, reason): (i32, &str), message: impl Display) -> Failure {
    let (reason, message) = (reason.to_owned(), message.to_string());
    Failure {
        code,
        reason,
        message,
    }
}

/// A `GameAnalyzerError`.
pub fn exception(py: Python<'_>, it: Failure, game: Option<usize>) -> PyResult<Bound<'_, PyAny>> {
    let text = |it: &str| PyString::from_bytes(py, it.as_bytes());
    let fields = (it.code, text(&it.reason)?, text(&it.message)?, game);
    (py.import("gameanalyzer._errors")?).call_method1("from_failure", fields)
}

pub fn raise(py: Python, error: Error) -> PyErr {
    let game = error.game();
    exception(py, error.into(), game).map_or_else(|error| error, PyErr::from_value)
}

pub fn refuse(py: Python, it: Failure) -> PyErr {
    exception(py, it, None).map_or_else(|error| error, PyErr::from_value)
}

pub fn bad_response(py: Python, cause: impl Display) -> PyErr {
    refuse(
        py,
        failure(DATA_LOSS, format!("the response is malformed: {cause}")),
    )
}

/// Makes room for more. `Vec` alone would end the process if there is none.
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> PyResult<()> {
    if values.capacity() - values.len() >= more {
        return Ok(());
    }
    values.try_reserve(more).map_err(no_memory)?;
    check_memory(0)
}

/// For a step that allocates `bytes`, and a little more.
pub fn check_memory(bytes: usize) -> PyResult<()> {
    memory::has_room(bytes)
        .then_some(())
        .ok_or(())
        .map_err(no_memory)
}

pub fn no_memory<E>(_: E) -> PyErr {
    PyMemoryError::new_err("there is not enough memory for the games")
}
