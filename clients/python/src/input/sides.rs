//! Reads the moves that were played.

use game_analyzer::embed::proto::Side;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::{iterate, plain};
use crate::error::{INVALID_SIDE, Name, reserve};

/// Appends the sides in `played`: a text such as `"RRLL"`, or a sequence of `Side`s or of their words or letters.
pub fn read_sides(played: &Bound<PyAny>, name: Name, out: &mut Vec<i32>) -> PyResult<()> {
    let (py, played) = (played.py(), plain(played)?);
    let mut push = |index: usize, word: &str| {
        let side = match word {
            "L" | "l" | "left" => Side::Left,
            "R" | "r" | "right" => Side::Right,
            _ => {
                let message = format!("played[{index}] is none of L, R, 'left' and 'right'");
                return Err(name.error(py, INVALID_SIDE, message));
            }
        };
        reserve(out, 1)?;
        out.push(side.into());
        Ok(())
    };
    if let Ok(letters) = played.cast::<PyString>() {
        let letters = letters.to_string_lossy();
        let mut letters = letters.matches(|_| true).enumerate();
        return letters.try_for_each(|(index, letter)| push(index, letter));
    }
    let wanted = "a text such as 'RRLL', or a sequence of sides";
    for (index, side) in iterate(&played, format_args!("{name}played"), wanted)?.enumerate() {
        py.check_signals()?;
        push(index, plain(&side?)?.extract().unwrap_or_default())?;
    }
    Ok(())
}
