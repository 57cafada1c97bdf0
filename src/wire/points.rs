//! Puts the decimal point back into a table of games that were played in whole units.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{ArrayRef, Decimal128Array, RecordBatch};
use arrow_schema::ArrowError;

use crate::{game::Decimal, native::heap};

/// Every 64-bit column holds figures, and becomes a `decimal128` of `scale` places.
/// `places` has those of each game, by its number in the first column.
pub(crate) fn with_points(
    batch: &RecordBatch,
    places: &[u8],
    scale: u8,
) -> Result<RecordBatch, ArrowError> {
    let invalid = |cause: &str| ArrowError::InvalidArgumentError(cause.to_owned());
    let games = (batch.columns().first()).and_then(|it| it.as_primitive_opt::<Int32Type>());
    let games = games.ok_or_else(|| invalid("the table has no games"))?;
    let (mut shifts, mut are_known) = (Vec::with_capacity(games.len()), true);
    shifts.extend(games.values().iter().map(|&game| {
        let shift = places
            .get(game as usize)
            .and_then(|&it| scale.checked_sub(it));
        are_known &= shift.is_some();
        shift.unwrap_or(0)
    }));
    if !are_known {
        return Err(invalid("the table has a game too many"));
    }
    let is_shifted = shifts.iter().fold(0, |any, it| any | it) > 0;
    let with_point = |column: &ArrayRef| {
        let Some(figures) = column.as_primitive_opt::<Int64Type>() else {
            return Ok(Arc::clone(column));
        };
        let (units, mut figures, mut all_fit) = (figures.values(), heap::buffer(games.len()), true);
        if is_shifted {
            figures.extend(units.iter().zip(&shifts).map(|(&units, &shift)| {
                all_fit &= fits(units.unsigned_abs(), shift);
                i128::from(units).wrapping_mul(Decimal::power(shift.into()))
            }));
        } else {
            figures.extend(units.iter().map(|&it| i128::from(it)));
        }
        let figures = Decimal128Array::from(figures);
        match all_fit {
            true => Ok(Arc::new(figures.with_precision_and_scale(38, scale as i8)?) as ArrayRef),
            false => Err(invalid(
                "the games' figures need more than 38 digits in one column",
            )),
        }
    };
    let fields = batch.schema_ref().fields().iter().zip(batch.columns());
    let columns = fields.map(|(field, column)| Ok((field.name(), with_point(column)?, false)));
    RecordBatch::try_from_iter_with_nullable(columns.collect::<Result<Vec<_>, ArrowError>>()?)
}

/// Whether a figure of this size has at most 38 digits, with so many zeros after it.
#[inline]
pub fn fits(size: u64, zeros: u8) -> bool {
    i128::from(size) < Decimal::power(Decimal::MAX_PLACES - u32::from(zeros))
}
