//! Exact decimal numbers, and their text.
//!
//! No crate fits: `rust_decimal` holds 28 digits, and `bigdecimal` takes texts such as `.-5`.

use std::{fmt, hint::select_unpredictable, str::FromStr};

use super::Error;

const MAX_TEXT_BYTES: usize = 100;

/// An exact decimal: up to 38 digits, of which up to 38 stand after the point.
///
/// It is read from text such as `9.99`, `-3` or `1e-5`, and is written with no
/// exponent and no trailing zeros after the point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    units: i128,
    places: u32,
}

impl Decimal {
    /// The absolute value of `units` is below this.
    pub(crate) const BOUND: u128 = 10u128.pow(38);
    pub(crate) const MAX_PLACES: u32 = 38;

    /// Ten to this power, which is at most [`MAX_PLACES`](Self::MAX_PLACES).
    #[inline]
    pub(crate) fn power(exponent: u32) -> i128 {
        static POWERS: [i128; 39] = {
            let (mut powers, mut exponent) = ([1; 39], 1);
            while exponent < powers.len() {
                powers[exponent] = 10 * powers[exponent - 1];
                exponent += 1;
            }
            powers
        };
        POWERS[exponent as usize]
    }

    /// Quickly, if the text is only a minus, digits and a point, and fits 64 bits for sure.
    #[inline(always)]
    fn from_short(text: &[u8]) -> Option<Self> {
        let is_negative = text.first() == Some(&b'-');
        let text = Some(&text[is_negative.into()..]).filter(|it| it.len() < 19)?;
        let (mut units, mut places) = (0, None);
        for (index, &byte) in text.iter().enumerate() {
            match byte {
                b'0'..=b'9' => units = 10 * units + i64::from(byte - b'0'),
                b'.' if places.is_none() => places = Some((text.len() - index - 1) as u32),
                _ => return None,
            }
        }
        let has_digits = text.len() > places.is_some().into();
        let mut places = has_digits.then_some(places.unwrap_or(0))?;
        let mut last = text.iter().rev();
        while places > 0 && last.next() == Some(&b'0') {
            (units, places) = (units / 10, places - 1);
        }
        let units = i128::from(select_unpredictable(is_negative, -units, units));
        Some(Self { units, places })
    }

    pub(crate) fn new(mut units: i128, mut places: u32) -> Self {
        while places > 0 && units % 10 == 0 {
            (units, places) = (units / 10, places - 1);
        }
        Self { units, places }
    }

    /// Keeps its trailing zeros, so it is fit only to be shown.
    #[cfg(feature = "cli")]
    pub(crate) fn padded(units: i128, places: u32) -> impl fmt::Display {
        Self { units, places }
    }

    /// The number without its point: 1,149 for 11.49.
    pub fn units(self) -> i128 {
        self.units
    }

    /// How many decimal places the number needs: 2 for 11.49, and 1 for 1.50.
    pub fn places(self) -> u32 {
        self.places
    }

    /// The number, if it is whole and fits.
    #[cfg(feature = "client")]
    pub(crate) fn whole<T: TryFrom<i128>>(self) -> Option<T> {
        (self.units().try_into().ok()).filter(|_| self.places() == 0)
    }
}

impl From<i64> for Decimal {
    fn from(number: i64) -> Self {
        Self::new(number.into(), 0)
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::from_bytes(text.as_bytes())
    }
}

impl Decimal {
    #[inline(always)]
    pub(crate) fn from_bytes(text: &[u8]) -> Result<Self, Error> {
        match Self::from_short(text) {
            Some(number) => Ok(number),
            None => Self::from_any(&String::from_utf8_lossy(text)),
        }
    }

    fn from_any(text: &str) -> Result<Self, Error> {
        let invalid = |cause| Err(Error::InvalidDecimal { cause });
        if text.len() > MAX_TEXT_BYTES {
            return invalid("is longer than 100 bytes");
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let ((sign, mantissa), (exponent_sign, exponent)) =
            (split_sign(mantissa), split_sign(exponent));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        let count = whole.len() + fraction.len();
        if count == 0
            || exponent.is_empty()
            || !digits()
                .chain(exponent.bytes())
                .all(|byte| byte.is_ascii_digit())
        {
            return invalid("is not a decimal such as -12.5 or 1e-5");
        }

        let zeros = digits().rev().take_while(|&digit| digit == b'0').count();
        if zeros == count {
            return Ok(Self::default());
        }
        // An exponent too long to parse is as far out of range as the largest.
        let exponent = exponent_sign * i64::from(exponent.parse().unwrap_or(u16::MAX));
        // The number is its digits without those zeros, times ten to this power.
        let power = exponent + zeros as i64 - fraction.len() as i64;
        let (places, padding) = (power.min(0).unsigned_abs() as u32, power.max(0) as u32);
        if places > Self::MAX_PLACES {
            return invalid("has more than 38 decimal places");
        }
        let append = |units: u128, digit: u8| {
            units
                .saturating_mul(10)
                .saturating_add((digit - b'0').into())
        };
        let units = (digits().take(count - zeros).fold(0, append))
            .saturating_mul(10u128.saturating_pow(padding));
        if units >= Self::BOUND {
            return Err(Error::DecimalOverflow);
        }
        let units = i128::from(sign) * units.cast_signed();
        Ok(Self { units, places })
    }
}

fn split_sign(text: &str) -> (i64, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places = self.places as usize;
        let mut digits = format!("{:01$}", self.units.unsigned_abs(), places + 1);
        if places > 0 {
            digits.insert(digits.len() - places, '.');
        }
        f.pad_integral(self.units >= 0, "", &digits)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Decimal;

    proptest! {
        #![proptest_config(crate::seeded(5_000))]

        #[test]
        fn a_short_text_reads_as_any_other(text in "[-+]?[09]{0,10}[.-]?[0-9]{0,10}[.0]?") {
            prop_assert_eq!(text.parse(), Decimal::from_any(&text));
        }
    }
}
