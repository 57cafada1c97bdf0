//! Reads what callers pass: arrays, columns of arrays, and moves.
//!
//! Buffers and Arrow columns of integers and floats are read in bulk. Anything else is iterated.

mod arrow;
mod blocks;
mod buffer;
mod number;
mod sides;

use std::fmt::Display;

use game_analyzer::embed::MAX_NUMBERS;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{
    PyByteArray, PyBytes, PyFrozenSet, PyIterator, PyList, PyMapping, PySet, PyString, PyTuple,
};
use pyo3::{intern, sync::PyOnceLock};

pub use self::blocks::{Block, read_games};
pub use self::number::Number;
pub use self::sides::read_sides;
use crate::error::{INVALID_NUMBER, Name, TOO_LARGE, check_memory, reserve};

/// How many numbers of a column are read at a time. They make a message of Solve under 1 MiB.
const COLUMN_CHUNK: usize = 125_000;
/// The same for an iterator, which may be slow to yield them.
const OBJECT_CHUNK: usize = 8_192;

/// Appends one game's numbers.
pub fn read_numbers(nums: &Bound<PyAny>, name: Name, out: &mut Vec<i64>) -> PyResult<()> {
    Reader::new(nums, name)?.read_integers(nums.py(), out, |index| (name, index))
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

    /// Appends all numbers. `locate` gives the game and the place of the one with an index among them.
    fn read_integers(
        mut self,
        py: Python,
        out: &mut Vec<i64>,
        locate: impl Fn(usize) -> (Name, usize),
    ) -> PyResult<()> {
        let (start, mut chunk) = (out.len(), Vec::new());
        if let Self::Buffer(rows) = &self {
            reserve(out, rows.count())?;
        }
        while self.refill(py, &mut chunk)? {
            reserve(out, chunk.len())?;
            for number in &chunk {
                out.push(match number {
                    Number::Integer(value) => *value,
                    _ => number.to_integer()?.map_err(|cause| {
                        let (name, place) = locate(out.len() - start);
                        name.error(py, INVALID_NUMBER, format!("nums[{place}] {cause}"))
                    })?,
                });
            }
            // An endless iterator ends here.
            if let (name, MAX_NUMBERS..) = locate(out.len() - start - 1) {
                let message = format!("nums has more than {MAX_NUMBERS} numbers; use solve");
                return Err(name.error(py, TOO_LARGE, message));
            }
        }
        Ok(())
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

/// The items in their order. What would yield keys, letters or column names is refused.
pub fn iterate<'py>(
    value: &Bound<'py, PyAny>,
    name: impl Display,
    wanted: &str,
) -> PyResult<Bound<'py, PyIterator>> {
    if is_list(value) {
        return value.try_iter();
    }
    let (py, value) = (value.py(), plain(value)?);
    let is_table = value.get_type().hasattr(intern!(py, "columns"))?;
    // This runs Python code, in which `is_instance_of` would swallow a Ctrl-C.
    let is_mapping = value.is_instance(&py.get_type::<PyMapping>())?;
    let is_unordered =
        value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() || is_mapping;
    if !(is_table || is_unordered || is_text(&value)) {
        match value.try_iter() {
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {}
            items => return items,
        }
    }
    let kind = value.get_type().name()?;
    let advice = if is_table { "; pass one column" } else { "" };
    let message = format!("{name} must be {wanted}, not {kind}{advice}");
    Err(PyTypeError::new_err(message))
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
