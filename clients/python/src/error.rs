//! Failures, as Python's exceptions.

use std::{collections::TryReserveError, fmt::Display};

use game_analyzer::embed::proto::Failure;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

const INVALID_ARGUMENT: i32 = 3;
const RESOURCE_EXHAUSTED: i32 = 8;
const DATA_LOSS: i32 = 15;

/// A `GameAnalyzerError`.
pub fn exception(py: Python<'_>, failure: Failure) -> PyResult<Bound<'_, PyAny>> {
    let fields = (failure.code, failure.reason, failure.message);
    (py.import("gameanalyzer._errors")?).call_method1("from_failure", fields)
}

pub fn raise(py: Python, failure: Failure) -> PyErr {
    exception(py, failure).map_or_else(|error| error, PyErr::from_value)
}

fn new(py: Python, code: i32, reason: &str, message: impl Display) -> PyErr {
    let (reason, message) = (reason.to_owned(), message.to_string());
    let failure = Failure {
        code,
        reason,
        message,
    };
    raise(py, failure)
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
    values.try_reserve(more).map_err(no_memory)
}

pub fn no_memory(_: TryReserveError) -> PyErr {
    PyMemoryError::new_err("there is not enough memory for the games")
}
