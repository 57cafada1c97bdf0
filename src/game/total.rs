//! The bound on a game's numbers that keeps every score exact.

use super::Error;

/// Sums numbers as they arrive, and checks that their absolute values sum to
/// at most `i64::MAX`. That bounds any sum of them, whatever the signs.
#[derive(Default)]
pub(crate) struct Total {
    sum: i64,
    magnitude: u128,
}

impl Total {
    pub(crate) fn add(&mut self, nums: &[i64]) {
        for &number in nums {
            self.sum = self.sum.wrapping_add(number);
            self.magnitude += u128::from(number.unsigned_abs());
        }
    }

    pub(crate) fn sum(&self) -> Result<i64, Error> {
        match i64::try_from(self.magnitude) {
            Ok(_) => Ok(self.sum),
            Err(_) => Err(Error::ScoreOverflow),
        }
    }
}
