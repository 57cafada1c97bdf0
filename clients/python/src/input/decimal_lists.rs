//! Turns a game of Arrow's `decimal128` into whole units, without a division for each number.

/// Multiplied by five, it is 1 in 64 bits.
const FIFTH: u64 = 0xCCCC_CCCC_CCCC_CCCD;

/// Divides the multiples of a power of ten by it.
#[derive(Clone, Copy)]
struct Divisor {
    zeros: u32,
    power: i128,
    inverse: u64,
}

impl Divisor {
    /// `None` if there is a remainder, or the quotient passes 64 bits.
    #[inline(always)]
    fn divide(self, value: i128) -> Option<i64> {
        let quotient = ((value >> self.zeros) as u64).wrapping_mul(self.inverse) as i64;
        (i128::from(quotient) * self.power == value).then_some(quotient)
    }

    /// Appends the quotients, if all are exact and their sum fits a game.
    #[inline(always)]
    fn append(self, game: &[i128], out: &mut Vec<i64>) -> bool {
        let (start, mut magnitude) = (out.len(), 0u64);
        out.extend(game.iter().map(|&value| {
            // No game has room for the least `i64`.
            let quotient = self.divide(value).unwrap_or(i64::MIN);
            magnitude = magnitude.saturating_add(quotient.unsigned_abs());
            quotient
        }));
        let fits = i64::try_from(magnitude).is_ok();
        if !fits {
            out.truncate(start);
        }
        fits
    }
}

/// For the games of one column.
pub struct Narrowing {
    /// By the zeros that it takes off. With more than 19, a product could overflow.
    divisors: Vec<Divisor>,
    scale: u8,
    /// Those that the latest game had to spare. Its neighbours mostly have as many.
    zeros: usize,
}

impl Narrowing {
    pub fn new(scale: u8) -> Self {
        let divisor = |zeros| Divisor {
            zeros,
            power: 10i128.pow(zeros),
            inverse: FIFTH.wrapping_pow(zeros),
        };
        let divisors = (0..=scale.min(19).into()).map(divisor).collect();
        Self {
            divisors,
            scale,
            zeros: 0,
        }
    }

    /// Appends the units of the fewest places that the game needs, and tells those. `out` must have room.
    /// `None` leaves the game to the general reader, which also words the errors.
    pub fn append(&mut self, game: &[i128], out: &mut Vec<i64>) -> Option<u8> {
        let start = out.len();
        let divides = |it: &Divisor| game.iter().all(|&value| it.divide(value).is_some());
        let has_more = self.divisors.get(self.zeros + 1).is_some_and(divides);
        if has_more || !self.divisors[self.zeros].append(game, out) {
            self.zeros = self.divisors.iter().rposition(divides)?;
            self.divisors[self.zeros].append(game, out).then_some(())?;
        }
        let places = self.scale - self.zeros as u8;
        let is_shortest = places == 0 || self.zeros + 1 < self.divisors.len();
        if is_shortest {
            return Some(places);
        }
        out.truncate(start);
        None
    }
}
