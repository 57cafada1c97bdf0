//! Decimals as whole numbers: 1.5 and 2.25 are played as 150 and 225.

use super::{Decimal, Error};
use crate::native::heap;

/// Numbers, counted in units of the last decimal place that any of them needs.
#[derive(Clone, Debug, Default)]
pub struct FixedPoint {
    /// They mean nothing once `magnitude` has reached [`Decimal::BOUND`].
    units: Vec<i128>,
    /// The sum of their absolute values, saturated.
    magnitude: u128,
    finest: (usize, Decimal),
}

impl FixedPoint {
    /// No numbers yet, and room for so many.
    pub fn with_capacity(count: usize) -> Self {
        Self {
            units: heap::buffer(count),
            ..Self::default()
        }
    }

    /// Adds a number at the right end.
    #[inline]
    pub fn push(&mut self, number: Decimal) {
        if number.places() > self.places() {
            let factor = Decimal::power(number.places() - self.places());
            self.magnitude = self.magnitude.saturating_mul(factor.cast_unsigned());
            (self.units.iter_mut()).for_each(|it| *it = it.wrapping_mul(factor));
            self.finest = (self.units.len(), number);
        }
        let factor = Decimal::power(self.places() - number.places());
        let size = (number.units().unsigned_abs()).saturating_mul(factor.cast_unsigned());
        self.magnitude = self.magnitude.saturating_add(size);
        self.units.push(number.units().wrapping_mul(factor));
    }

    /// How many digits of each belong after the point.
    pub fn places(&self) -> u32 {
        self.finest.1.places()
    }

    /// The first number that needs all the places, with its index. `None` if all are whole.
    pub fn finest(&self) -> Option<(usize, Decimal)> {
        (self.places() > 0).then_some(self.finest)
    }

    /// The units, if a [`Position`](super::Position) takes them.
    pub fn narrow(&self) -> Option<impl ExactSizeIterator<Item = i64>> {
        let fits = i64::try_from(self.magnitude).is_ok();
        fits.then(|| self.units.iter().map(|&it| it as i64))
    }

    /// The numbers, if every sum of them is a [`Decimal`].
    pub fn decimals(&self) -> Result<impl ExactSizeIterator<Item = Decimal>, Error> {
        self.check()?;
        Ok(self.units.iter().map(|&it| Decimal::new(it, self.places())))
    }

    /// Their units, on the same condition.
    pub(crate) fn into_wide(self) -> Result<Vec<i128>, Error> {
        self.check().map(|()| self.units)
    }

    fn check(&self) -> Result<(), Error> {
        match self.magnitude {
            ..Decimal::BOUND => Ok(()),
            _ => Err(Error::DecimalOverflow),
        }
    }
}

impl FromIterator<Decimal> for FixedPoint {
    fn from_iter<I: IntoIterator<Item = Decimal>>(nums: I) -> Self {
        let nums = nums.into_iter();
        let mut all = Self::with_capacity(nums.size_hint().0);
        nums.for_each(|number| all.push(number));
        all
    }
}
