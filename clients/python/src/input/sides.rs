//! Reads the moves that were played.

use game_analyzer::embed::proto::Side;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::{Name, is_null, iterate, plain};
use crate::error::{Checked, INVALID_SIDE, failure, reserve};

/// Appends the sides in `played`: a text such as `"RRLL"`, or a sequence of `Side`s or of their words or letters.
pub fn read_sides(played: &Bound<PyAny>, name: Name, out: &mut Vec<i32>) -> Checked<()> {
    let (py, played, start) = (played.py(), plain(played)?, out.len());
    let mut push = |word: &str| -> Checked<()> {
        let side = match word {
            "L" | "l" | "left" => Side::Left,
            "R" | "r" | "right" => Side::Right,
            _ => {
                let index = out.len() - start;
                let message = format!("played[{index}] is none of L, R, 'left' and 'right'");
                return Ok(Err(failure(INVALID_SIDE, message)));
            }
        };
        reserve(out, 1)?;
        out.push(side.into());
        Ok(Ok(()))
    };
    let is_failure = |it: &Checked<()>| !matches!(it, Ok(Ok(())));
    let first_failure = if let Ok(letters) = played.cast::<PyString>() {
        (letters.to_string_lossy().matches(|_| true).map(push)).find(is_failure)
    } else if name.0.is_some() && is_null(&played)? {
        Some(Ok(Err(failure(INVALID_SIDE, "played is null"))))
    } else {
        let wanted = "a text such as 'RRLL', or a sequence of sides";
        let sides = iterate(&played, format_args!("{name}played"), wanted)?;
        let mut pushed = sides.map(|side| {
            py.check_signals()?;
            push(plain(&side?)?.extract().unwrap_or_default())
        });
        pushed.find(is_failure)
    };
    first_failure.unwrap_or(Ok(Ok(())))
}
