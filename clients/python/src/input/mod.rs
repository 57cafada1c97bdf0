//! Reads what callers pass: arrays, columns of arrays, and moves.
//!
//! Buffers and Arrow columns of integers, floats and decimals are read in bulk. Anything else is iterated.

mod arrow;
mod blocks;
mod buffer;
mod decimal_lists;
mod game;
mod number;
mod sides;

use std::fmt::{self, Display};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{
    PyByteArray, PyBytes, PyFloat, PyFrozenSet, PyIterator, PyList, PyMapping, PySet, PyString,
    PyTuple,
};
use pyo3::{intern, sync::PyOnceLock};

pub use self::blocks::Blocks;
pub use self::game::{Gatherer, magnitude, overflow};
pub use self::number::Number;
pub use self::sides::read_sides;
use crate::error::check_memory;

/// How many numbers of a column are read at a time. They make a message of Solve under 1 MiB.
const COLUMN_CHUNK: usize = 125_000;
/// The same for an iterator, which may be slow to yield them.
const OBJECT_CHUNK: usize = 8_192;

/// Which game a `TypeError` is about, if there are several.
#[derive(Clone, Copy)]
pub struct Name(pub Option<usize>);

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.map_or(Ok(()), |game| write!(f, "games[{game}]: "))
    }
}

/// Hands out numbers a chunk at a time.
pub enum Reader {
    /// `None` after the last.
    Objects(Option<Py<PyIterator>>),
    Buffer(buffer::Rows),
    Arrow(arrow::Numbers),
}

impl Reader {
    pub fn new(nums: &Bound<PyAny>, name: Name) -> PyResult<Self> {
        if !is_list(nums) {
            if let Some(rows) = buffer::Rows::open(nums, 1)? {
                return Ok(Self::Buffer(rows));
            }
            if let Some(numbers) = arrow::Numbers::open(nums)? {
                return Ok(Self::Arrow(numbers));
            }
            if let Some(items) = unwrapped(nums, "container")? {
                return Self::new(&items, name);
            }
        }
        let items = iterate(nums, format_args!("{name}nums"), "an array of numbers")?;
        Ok(Self::Objects(Some(items.unbind())))
    }

    /// Replaces `chunk` with the next numbers, and tells whether there were any.
    pub fn refill<'py>(&mut self, py: Python<'py>, chunk: &mut Vec<Number<'py>>) -> PyResult<bool> {
        py.check_signals()?;
        check_memory(0)?;
        chunk.clear();
        match self {
            Self::Objects(None) => {}
            Self::Objects(Some(items)) => {
                chunk.reserve(32);
                for item in items.bind(py).clone().take(OBJECT_CHUNK) {
                    chunk.push(Number::from(item?));
                }
                if chunk.len() < OBJECT_CHUNK {
                    *self = Self::Objects(None);
                }
            }
            Self::Buffer(rows) => rows.read(py, chunk)?,
            Self::Arrow(numbers) => numbers.read(chunk)?,
        }
        Ok(!chunk.is_empty())
    }
}

fn is_list(value: &Bound<PyAny>) -> bool {
    value.is_exact_instance_of::<PyList>() || value.is_exact_instance_of::<PyTuple>()
}

/// Text can be iterated, and bytes have a buffer, but neither is an array.
fn is_text(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyString>()
        || value.is_instance_of::<PyBytes>()
        || value.is_instance_of::<PyByteArray>()
}

/// Or a stream of tables.
fn is_table(value: &Bound<PyAny>) -> PyResult<bool> {
    let (py, kind) = (value.py(), value.get_type());
    Ok(kind.hasattr(intern!(py, "columns"))? || kind.hasattr(intern!(py, "read_next_batch"))?)
}

/// The items in their order. What would yield keys, letters, column names or chunks is refused.
pub fn iterate<'py>(
    value: &Bound<'py, PyAny>,
    name: impl Display,
    wanted: &str,
) -> PyResult<Bound<'py, PyIterator>> {
    if is_list(value) {
        return value.try_iter();
    }
    let (py, value) = (value.py(), plain(value)?);
    let is_table = is_table(&value)?;
    let is_stream =
        value.is_instance_of::<PyIterator>() && value.hasattr(intern!(py, "__arrow_c_stream__"))?;
    // This runs Python code, in which `is_instance_of` would swallow a Ctrl-C.
    let is_mapping = value.is_instance(&py.get_type::<PyMapping>())?;
    let is_unordered =
        value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() || is_mapping;
    if !(is_table || is_stream || is_unordered || is_text(&value)) {
        match value.try_iter() {
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {}
            items => return items,
        }
    }
    let kind = value.get_type().name()?;
    let advice = match (is_table, is_stream) {
        (true, _) => "; pass one column",
        (_, true) => ", an Arrow stream of another type",
        _ => "",
    };
    let message = format!("{name} must be {wanted}, not {kind}{advice}");
    Err(PyTypeError::new_err(message))
}

/// Whether a cell is empty. In a column of objects, pandas marks that with NaN or `NA`.
fn is_null(cell: &Bound<PyAny>) -> PyResult<bool> {
    if is_list(cell) {
        return Ok(false);
    }
    let is_nan = cell.cast::<PyFloat>().is_ok_and(|it| it.value().is_nan());
    Ok(cell.is_none() || is_nan || cell.get_type().name()? == "NAType")
}

/// What a pyarrow scalar holds. Any other value is itself.
fn plain<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if is_list(value) || value.is_instance_of::<PyString>() {
        return Ok(value.clone());
    }
    let is_scalar = value.hasattr(intern!(value.py(), "as_py"))?;
    let held = is_scalar.then(|| unwrapped(value, "scalar")).transpose()?;
    Ok(held.flatten().unwrap_or_else(|| value.clone()))
}

/// What this function of `_unwrapping.py` makes of `value`, unless that is `value` itself.
fn unwrapped<'py>(value: &Bound<'py, PyAny>, how: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let py = value.py();
    let import = || py.import("gameanalyzer._unwrapping").map(Bound::unbind);
    let inner = (MODULE.get_or_try_init(py, import)?.bind(py)).call_method1(how, (value,))?;
    Ok(Some(inner).filter(|inner| !inner.is(value)))
}
