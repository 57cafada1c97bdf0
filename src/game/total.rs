//! The bound on a game's numbers that keeps every score exact.

use super::Error;
use crate::native::{Word, vectorized};

/// So many magnitudes below `SMALL` cannot wrap an `i64`.
const CHUNK: usize = 1 << 12;
const SMALL: u64 = 1 << 51;

/// Sums numbers as they arrive, and their absolute values. That bounds any sum of them, whatever the signs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Total {
    pub(crate) sum: i128,
    pub(crate) magnitude: u128,
}

impl Total {
    pub(crate) fn of(nums: &[impl Word]) -> Self {
        let mut total = Self::default();
        total.add(nums);
        total
    }

    pub(crate) fn add(&mut self, nums: &[impl Word]) {
        for chunk in nums.chunks(CHUNK) {
            let (sum, magnitude, bits) = vectorized(
                #[inline(always)]
                || {
                    chunk
                        .iter()
                        .fold((0i64, 0u64, 0), |(sum, magnitude, bits), word| {
                            let number = word.get();
                            let size = number.unsigned_abs();
                            (
                                sum.wrapping_add(number),
                                magnitude.wrapping_add(size),
                                bits | size,
                            )
                        })
                },
            );
            if bits < SMALL {
                self.sum += i128::from(sum);
                self.magnitude += u128::from(magnitude);
                continue;
            }
            for number in chunk.iter().map(|word| word.get()) {
                self.sum += i128::from(number);
                self.magnitude += u128::from(number.unsigned_abs());
            }
        }
    }

    #[cfg(feature = "_embed")]
    pub(crate) fn merge(&mut self, other: &Self) {
        self.sum += other.sum;
        self.magnitude += other.magnitude;
    }

    /// The sum, if the absolute values sum to at most `i64::MAX`.
    pub(crate) fn narrow_sum(&self) -> Result<i64, Error> {
        match i64::try_from(self.magnitude) {
            Ok(_) => Ok(self.sum as i64),
            Err(_) => Err(Error::ScoreOverflow),
        }
    }
}
