//! The bound on a game's numbers that keeps every score exact.

use super::Error;
use crate::native::vectorized;

/// So many magnitudes below `SMALL` cannot wrap a `u64`.
const CHUNK: usize = 1 << 12;
const SMALL: u64 = 1 << 52;

/// Sums numbers as they arrive, and checks that their absolute values sum to
/// at most `i64::MAX`. That bounds any sum of them, whatever the signs.
#[derive(Default)]
pub(crate) struct Total {
    sum: i64,
    magnitude: u128,
}

impl Total {
    pub(crate) fn add(&mut self, nums: &[i64]) {
        for chunk in nums.chunks(CHUNK) {
            let (sum, magnitude, bits) = vectorized(
                #[inline(always)]
                || {
                    chunk
                        .iter()
                        .fold((0i64, 0u64, 0), |(sum, magnitude, bits), &number| {
                            let size = number.unsigned_abs();
                            (
                                sum.wrapping_add(number),
                                magnitude.wrapping_add(size),
                                bits | size,
                            )
                        })
                },
            );
            self.sum = self.sum.wrapping_add(sum);
            self.magnitude += match bits {
                ..SMALL => magnitude.into(),
                _ => chunk
                    .iter()
                    .map(|number| u128::from(number.unsigned_abs()))
                    .sum::<u128>(),
            };
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.sum = self.sum.wrapping_add(other.sum);
        self.magnitude += other.magnitude;
    }

    pub(crate) fn sum(&self) -> Result<i64, Error> {
        match i64::try_from(self.magnitude) {
            Ok(_) => Ok(self.sum),
            Err(_) => Err(Error::ScoreOverflow),
        }
    }
}
