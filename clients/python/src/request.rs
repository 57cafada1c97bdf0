//! Encodes a game.
//!
//! Protobuf messages merge when they are joined, so Python appends a request's other fields to these bytes.

use std::io::Write;

use game_analyzer::embed::{self, FixedPoint, write_game};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{no_memory, raise, refuse, reserve};
use crate::input::{self, Gatherer, Name, Reader};
use crate::{results, work};

/// The longest decimal, with its key and length.
const DECIMAL_BYTES: usize = 43;

/// `nums` and `played`, which are the first two fields of every request for one game. Then the decimal places.
type Encoded<'py> = (Bound<'py, PyBytes>, u8);

#[pyfunction]
pub fn encode_game<'py>(
    nums: &Bound<'py, PyAny>,
    played: &Bound<'py, PyAny>,
) -> PyResult<Encoded<'py>> {
    let (py, mut units) = (nums.py(), Vec::new());
    let game = gather(nums, &mut units)?;
    let is_wide = game.is_wide();
    let places = game.narrow()?.map_err(|it| refuse(py, it))?;
    if is_wide {
        return Err(refuse(py, input::overflow(None)));
    }
    Ok((encode(py, units, &sides(played)?)?, places))
}

/// For Trace, and then `None`. If the sums pass 64 bits, for TraceDecimal, and then the next player and the best side.
#[pyfunction]
pub fn encode_trace<'py>(
    nums: &Bound<'py, PyAny>,
    played: &Bound<'py, PyAny>,
) -> PyResult<(Encoded<'py>, Option<results::Turn<'py>>)> {
    let (py, mut units) = (nums.py(), Vec::new());
    let game = gather(nums, &mut units)?;
    if !game.is_wide() {
        let places = game.narrow()?.map_err(|it| refuse(py, it))?;
        return Ok(((encode(py, units, &sides(played)?)?, places), None));
    }
    let (nums, played) = (game.wide()?.map_err(|it| refuse(py, it))?, sides(played)?);
    let mut out = join(py, &nums, |text, out| {
        out.extend([1 << 3 | 2, text.len() as u8])
    })?;
    write_game(&[], &played, &mut out).map_err(no_memory)?;
    let encoded = (to_python(py, &out)?, nums.places() as u8);
    let best = work::run(py, out.len(), None, |stop| {
        embed::best_move(nums, played, stop)
    })?;
    Ok((encoded, Some(results::turn(py, best.unwrap_or_default())?)))
}

/// The numbers in their shortest form, with commas between them.
#[pyfunction]
pub fn spell<'py>(nums: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    let py = nums.py();
    let nums = (gather(nums, &mut Vec::new())?.wide()?).map_err(|it| refuse(py, it))?;
    let text = join(py, &nums, |_, out| out.push(b','))?;
    to_python(py, text.get(1..).unwrap_or_default())
}

fn gather<'a>(nums: &Bound<PyAny>, units: &'a mut Vec<i64>) -> PyResult<Gatherer<'a>> {
    Gatherer::new(units).read(nums.py(), Reader::new(nums, Name(None))?)
}

fn sides(played: &Bound<PyAny>) -> PyResult<Vec<i32>> {
    let mut sides = Vec::new();
    input::read_sides(played, Name(None), &mut sides)?.map_err(|it| refuse(played.py(), it))?;
    Ok(sides)
}

fn encode<'py>(py: Python<'py>, units: Vec<i64>, sides: &[i32]) -> PyResult<Bound<'py, PyBytes>> {
    let mut out = Vec::new();
    work::copy(py, units.len(), || write_game(&units, sides, &mut out)).map_err(no_memory)?;
    drop(units);
    to_python(py, &out)
}

/// The text of each number, after what `open` writes for it.
fn join(py: Python, nums: &FixedPoint, open: fn(&[u8], &mut Vec<u8>)) -> PyResult<Vec<u8>> {
    let (mut out, mut text) = (Vec::new(), Vec::new());
    for number in nums.decimals().map_err(|it| raise(py, it.into()))? {
        py.check_signals()?;
        reserve(&mut out, DECIMAL_BYTES)?;
        write!(text, "{number}")?;
        open(&text, &mut out);
        out.append(&mut text);
    }
    Ok(out)
}

/// Raises `MemoryError` where `PyBytes::new` would panic.
pub fn to_python<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
