//! Solves a game while its numbers arrive, and keeps only its valley.

use super::runs::{Blocks, Runs};
use super::sieve::{CHUNK, Sieve};
use super::spans::{Span, Value};
use super::{Checkpoint, fusion::stack};
use crate::game::{Decimal, Error, Player, Total};
use crate::native::{Avx2, Word};

/// A full valley grows by a 32nd. Larger steps would reserve memory that other calls need.
const SPARE_ROOM: usize = 32;

/// Is asked for each further allocation's bytes, and stops the work by an error.
pub(crate) type Reserve<'a, E> = &'a mut dyn FnMut(usize) -> Result<(), E>;

/// Solves a game of any length and any numbers, which it is given in parts.
///
/// It keeps a few dozen blocks for random numbers, and at worst, as for sorted
/// ones, a block for each number: 16 bytes, or 32 once 64 bits are too few.
///
/// ```
/// use game_analyzer::{Side, Solver};
///
/// let mut solver = Solver::new();
/// solver.extend(&[1, 2])?;
/// for price in ["9.99", "0.10"] {
///     solver.push(price.parse()?)?;
/// }
/// let (solution, runs) = solver.finish()?;
/// assert_eq!(solution.player_one_score.to_string(), "10.99");
/// assert_eq!(runs.map(|run| (run.side, run.len)).collect::<Vec<_>>(), [(Side::Left, 4)]);
/// # Ok::<(), game_analyzer::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solver {
    /// The most that any number has needed. All are counted in units of the last place.
    places: u32,
    total: Total,
    count: u64,
    valley: Blocks,
    sieve: Sieve,
}

/// How a game ends under optimal play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// Player one's final score.
    pub player_one_score: Decimal,
    /// Player two's final score.
    pub player_two_score: Decimal,
    /// The first score minus the second.
    pub margin: Decimal,
    /// How many numbers the game has.
    pub number_count: u64,
}

impl Solution {
    /// The scores are in units of the last of `places`.
    pub(crate) fn new([one, two]: [i128; 2], places: u32, number_count: u64) -> Self {
        Self {
            player_one_score: Decimal::new(one, places),
            player_two_score: Decimal::new(two, places),
            margin: Decimal::new(one - two, places),
            number_count,
        }
    }

    /// Who wins. A tie goes to player one.
    pub fn winner(&self) -> Player {
        Player::winning(self.margin.units())
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl Solver {
    /// A game with no numbers yet.
    pub fn new() -> Self {
        Self {
            places: 0,
            total: Total::default(),
            count: 0,
            valley: Blocks::Narrow(Vec::new()),
            sieve: Sieve::new(Avx2::detect()),
        }
    }

    /// Adds whole numbers to the right end of the array.
    ///
    /// # Errors
    ///
    /// [`Error::DecimalOverflow`], which whole numbers alone never cause. Every later call fails too.
    pub fn extend(&mut self, nums: &[i64]) -> Result<(), Error> {
        self.try_extend(nums, &mut |_| Ok(()))
    }

    /// Adds one number to the right end of the array.
    ///
    /// # Errors
    ///
    /// [`Error::DecimalOverflow`]. Every later call fails too.
    pub fn push(&mut self, number: Decimal) -> Result<(), Error> {
        self.try_push(number, &mut |_| Ok(()))
    }

    /// The result, and the line that [`trace`](crate::trace) plays.
    ///
    /// # Errors
    ///
    /// [`Error::DecimalOverflow`] if adding numbers has failed with it.
    pub fn finish(self) -> Result<(Solution, Runs), Error> {
        self.try_finish(&|| Ok(()))
    }

    pub(crate) fn try_extend<E: From<Error>>(
        &mut self,
        nums: &[impl Word],
        reserve: Reserve<E>,
    ) -> Result<(), E> {
        self.check()?;
        for chunk in nums.chunks(CHUNK) {
            let total = Total::of(chunk);
            let unit = self.make_way(total, 0, chunk.len(), reserve)?;
            match &mut self.valley {
                Blocks::Narrow(blocks) => self.sieve.join(blocks, chunk, total, unit as i64),
                Blocks::Wide(blocks) => self.sieve.join(blocks, chunk, total, unit),
            }
        }
        Ok(())
    }

    pub(crate) fn try_push<E: From<Error>>(
        &mut self,
        number: Decimal,
        reserve: Reserve<E>,
    ) -> Result<(), E> {
        let (sum, magnitude) = (number.units(), number.units().unsigned_abs());
        let value = sum * self.make_way(Total { sum, magnitude }, number.places(), 1, reserve)?;
        match &mut self.valley {
            Blocks::Narrow(blocks) => stack(
                blocks,
                [Span {
                    value: value as i64,
                    len: 1,
                }],
            ),
            Blocks::Wide(blocks) => stack(blocks, [Span { value, len: 1 }]),
        }
        Ok(())
    }

    pub(crate) fn try_finish<E: From<Error>>(
        self,
        checkpoint: Checkpoint<E>,
    ) -> Result<(Solution, Runs), E> {
        self.check()?;
        let runs = Runs::new(self.valley);
        let (sum, lead) = (self.total.sum, runs.lead(checkpoint)?);
        // `sum + lead` is even, and may not fit.
        let one = sum.midpoint(lead);
        Ok((
            Solution::new([one, sum - one], self.places, self.count),
            runs,
        ))
    }

    fn check(&self) -> Result<(), Error> {
        match self.total.magnitude {
            ..Decimal::BOUND => Ok(()),
            _ => Err(Error::DecimalOverflow),
        }
    }

    /// Counts in numbers that have `places` and `total`, and readies the valley for
    /// them. Returns what to multiply them by; that and the products fit its width.
    fn make_way<E: From<Error>>(
        &mut self,
        total: Total,
        places: u32,
        count: usize,
        reserve: Reserve<E>,
    ) -> Result<i128, E> {
        let most = self.places.max(places);
        let [for_old, for_new] = [self.places, places].map(|own| Decimal::power(most - own));
        let scaled = |total: Total, by: i128| total.magnitude.saturating_mul(by.cast_unsigned());
        self.total.magnitude = scaled(self.total, for_old).saturating_add(scaled(total, for_new));
        self.check()?;
        self.total.sum = self.total.sum * for_old + total.sum * for_new;
        self.places = most;
        self.count += count as u64;

        if let Blocks::Narrow(narrow) = &self.valley
            && (i64::try_from(self.total.magnitude).is_err() || most > i64::MAX.ilog10())
        {
            reserve(narrow.len() * size_of::<Span<i128>>())?;
            let widen = |&Span { value, len }: &Span<i64>| Span {
                value: value.into(),
                len,
            };
            self.valley = Blocks::Wide(narrow.iter().map(widen).collect());
        }
        match &mut self.valley {
            Blocks::Narrow(blocks) => rescale_and_grow(blocks, for_old as i64, count, reserve)?,
            Blocks::Wide(blocks) => rescale_and_grow(blocks, for_old, count, reserve)?,
        }
        Ok(for_new)
    }
}

#[cfg(feature = "_embed")]
impl Solver {
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn block_count(&self) -> usize {
        self.valley.len()
    }

    /// The sum of what [`Reserve`] has granted and is still in use.
    pub(crate) fn heap_size(&self) -> usize {
        self.valley.heap_size()
    }

    /// The most that [`Reserve`] is asked for while `count` numbers are added, unless they widen the valley.
    pub(crate) fn most_growth(&self, count: usize) -> usize {
        match &self.valley {
            Blocks::Narrow(blocks) => most_growth(blocks, count),
            Blocks::Wide(blocks) => most_growth(blocks, count),
        }
    }
}

#[cfg(feature = "_embed")]
fn most_growth<N>(blocks: &Vec<Span<N>>, count: usize) -> usize {
    let len = blocks.len() + count;
    if len <= blocks.capacity() {
        return 0;
    }
    (len + len / SPARE_ROOM - blocks.capacity()) * size_of::<Span<N>>()
}

fn rescale_and_grow<N: Value, E>(
    blocks: &mut Vec<Span<N>>,
    factor: N,
    more: usize,
    reserve: Reserve<E>,
) -> Result<(), E> {
    if factor != N::from(1) {
        blocks
            .iter_mut()
            .for_each(|block| block.value = block.value * factor);
    }
    let (len, capacity) = (blocks.len(), blocks.capacity());
    if len + more > capacity {
        let room = more + len / SPARE_ROOM;
        reserve((len + room - capacity) * size_of::<Span<N>>())?;
        blocks.reserve_exact(room);
    }
    Ok(())
}
