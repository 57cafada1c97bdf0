//! Failures, as Python's exceptions.

use std::fmt::Display;

use game_analyzer::embed::{Error, memory, proto::Failure};
use pyo3::exceptions::PyMemoryError;
use pyo3::{prelude::*, types::PyString};

const INVALID_ARGUMENT: i32 = 3;
const RESOURCE_EXHAUSTED: i32 = 8;
const DATA_LOSS: i32 = 15;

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

fn new(py: Python, code: i32, reason: &str, message: impl Display) -> PyErr {
    let (reason, message) = (reason.to_owned(), message.to_string());
    let failure = Failure {
        code,
        reason,
        message,
    };
    exception(py, failure, None).map_or_else(|error| error, PyErr::from_value)
}

pub fn invalid_number(py: Python, message: impl Display) -> PyErr {
    new(py, INVALID_ARGUMENT, "INVALID_NUMBER", message)
}

pub fn invalid_side(py: Python, message: impl Display) -> PyErr {
    new(py, INVALID_ARGUMENT, "INVALID_SIDE", message)
}

pub fn too_large(py: Python, message: impl Display) -> PyErr {
    new(py, RESOURCE_EXHAUSTED, "REQUEST_TOO_LARGE", message)
}

/// Has no reason, as no service raised it.
pub fn bad_response(py: Python, cause: impl Display) -> PyErr {
    new(
        py,
        DATA_LOSS,
        "",
        format!("the response is malformed: {cause}"),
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
