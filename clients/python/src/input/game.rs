//! Gathers a game's numbers: as integers for as long as they are, and from then on as decimals.

use game_analyzer::Decimal;
use game_analyzer::embed::{FixedPoint, MAX_NUMBERS, proto::Failure};
use pyo3::prelude::*;

use super::{Number, Reader};
use crate::error::{Checked, SCORE_OVERFLOW, TOO_LARGE, check_memory, failure, reserve};

/// A game whose integers follow those of other games in one array.
pub struct Gatherer<'a> {
    out: &'a mut Vec<i64>,
    start: usize,
    count: usize,
    /// All numbers so far, once one of them is no `i64`. Or the first that is bad.
    decimals: Result<Option<FixedPoint>, Failure>,
}

impl<'a> Gatherer<'a> {
    pub fn new(out: &'a mut Vec<i64>) -> Self {
        Self {
            start: out.len(),
            out,
            count: 0,
            decimals: Ok(None),
        }
    }

    /// Adds all that `reader` has, up to the first bad number.
    pub fn read(mut self, py: Python, mut reader: Reader) -> PyResult<Self> {
        if let Reader::Buffer(rows) = &reader {
            reserve(self.out, rows.count())?;
        }
        let mut chunk = Vec::new();
        while self.decimals.is_ok() && reader.refill(py, &mut chunk)? {
            self.extend(&chunk)?;
        }
        Ok(self)
    }

    pub fn extend(&mut self, numbers: &[Number]) -> PyResult<()> {
        let start = self.count;
        self.count += numbers.len();
        // An endless iterator ends here.
        if self.count > MAX_NUMBERS {
            let message = format!("nums has more than {MAX_NUMBERS} numbers; use solve");
            self.decimals = Err(failure(TOO_LARGE, message));
        }
        match self.decimals {
            Ok(None) => reserve(self.out, numbers.len())?,
            _ => check_decimals(self.count)?,
        }
        for (index, number) in (start..).zip(numbers) {
            match (number, &self.decimals) {
                (Number::Integer(value), Ok(None)) => self.out.push(*value),
                (_, Err(_)) => break,
                _ => match number.to_exact(index)? {
                    Ok(number) => self.push(number)?,
                    Err(bad) => self.decimals = Err(bad),
                },
            }
        }
        Ok(())
    }

    fn push(&mut self, number: Decimal) -> PyResult<()> {
        let whole = i64::try_from(number.units()).ok();
        match (&mut self.decimals, whole.filter(|_| number.places() == 0)) {
            (Ok(Some(decimals)), _) => decimals.push(number),
            (_, Some(whole)) => self.out.push(whole),
            (decimals, None) => {
                check_decimals(self.count)?;
                let earlier = self.out.drain(self.start..).map(Decimal::from);
                *decimals = Ok(Some(earlier.chain([number]).collect()));
            }
        }
        Ok(())
    }

    /// The numbers, whatever their sum.
    pub fn wide(self) -> Checked<FixedPoint> {
        check_decimals(self.count)?;
        let whole = || self.out.drain(self.start..).map(Decimal::from).collect();
        Ok(self.decimals.map(|it| it.unwrap_or_else(whole)))
    }

    /// Leaves the game in the array as whole units, and tells their places. If it is bad, it leaves nothing.
    /// The sum of a game of integers is not checked.
    pub fn narrow(self) -> Checked<u8> {
        let places = match &self.decimals {
            Ok(None) => return Ok(Ok(0)),
            Ok(Some(decimals)) => match decimals.narrow() {
                Some(units) => {
                    reserve(self.out, units.len())?;
                    self.out.extend(units);
                    return Ok(Ok(decimals.places() as u8));
                }
                None => Err(overflow(decimals.finest())),
            },
            Err(bad) => Err(bad.clone()),
        };
        self.out.truncate(self.start);
        Ok(places)
    }

    /// Whether [`narrow`](Self::narrow) would give a game whose sums pass 64 bits, or refuse one for that.
    pub fn is_wide(&self) -> bool {
        match &self.decimals {
            Ok(None) => magnitude(&self.out[self.start..]).is_none(),
            Ok(Some(decimals)) => decimals.narrow().is_none(),
            Err(_) => false,
        }
    }
}

/// Their array doubles as it grows.
fn check_decimals(count: usize) -> PyResult<()> {
    check_memory(2 * count * size_of::<i128>())
}

/// The sum of the absolute values, if it fits an `i64`.
pub fn magnitude(nums: &[i64]) -> Option<u64> {
    let sum: u128 = nums.iter().map(|it| u128::from(it.unsigned_abs())).sum();
    i64::try_from(sum).ok().map(i64::cast_unsigned)
}

/// `finest` is the number that needs the most places, with its index.
pub fn overflow(finest: Option<(usize, Decimal)>) -> Failure {
    let cause = finest.map_or(String::new(), |(index, it)| {
        format!(" in units of the last of the {} decimal places that nums[{index}] needs, which is {it}", it.places())
    });
    let advice = "solve takes larger sums, and so does trace without evaluate";
    let message = format!("the absolute values sum to more than 2^63 - 1{cause}; {advice}");
    failure(SCORE_OVERFLOW, message)
}
