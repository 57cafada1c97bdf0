//! Writes a figure as `Decimal` displays it, without allocating. A move has three.

use std::hint::select_unpredictable;

use crate::native::Avx2;

/// A sign, a zero, the point and 38 places.
pub(super) const MAX_BYTES: usize = 41;

/// So many `units` of the last of `places`.
pub(super) struct Figure {
    units: i128,
    places: u32,
    /// The text without its sign, and its length, if it is short.
    ready: Option<([u8; 16], usize)>,
}

impl Figure {
    #[inline(always)]
    pub(super) fn new(avx2: Option<Avx2>, units: i128, places: u32) -> Self {
        // With `unsigned_abs`, the compiler branches on the sign.
        let size = select_unpredictable(units < 0, units.wrapping_neg(), units).cast_unsigned();
        let ready = match avx2 {
            Some(avx2) if size < 10u128.pow(15) && places < 15 => {
                Some(avx2.decimal(size as u64, places))
            }
            _ => None,
        };
        Self {
            units,
            places,
            ready,
        }
    }

    /// Writes it to the start of `room`, and tells its length.
    #[inline(always)]
    pub(super) fn write(&self, room: &mut [u8; MAX_BYTES]) -> usize {
        let Some((text, len)) = self.ready else {
            return write_any(self.units, self.places, room);
        };
        let start = usize::from(self.units < 0);
        room[0] = b'-';
        room[start..][..16].copy_from_slice(&text);
        start + len
    }
}

fn write_any(units: i128, places: u32, room: &mut [u8; MAX_BYTES]) -> usize {
    let (mut buffer, places) = (itoa::Buffer::new(), places as usize);
    let digits = buffer.format(units.unsigned_abs());
    let (whole, fraction) = (digits.as_bytes()).split_at(digits.len().saturating_sub(places));
    *room = [b'0'; MAX_BYTES];
    let start = usize::from(units < 0);
    room[0] = if units < 0 { b'-' } else { b'0' };
    room[start..][..whole.len()].copy_from_slice(whole);
    let point = start + whole.len().max(1);
    room[point] = b'.';
    let mut end = point + 1 + places;
    room[end - fraction.len()..end].copy_from_slice(fraction);
    while room[end - 1] == b'0' {
        end -= 1;
    }
    end - usize::from(end == point + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::Decimal;

    #[test]
    fn every_group_of_digits_in_every_place_is_written_as_it_displays() {
        for group in (0..10_000).chain([99_999_999, 999_999_999_999_999]) {
            for (zeros, sign) in [(0, 1), (3, -1), (4, 1), (8, -1), (11, 1), (12, -1)] {
                let (units, places) = (sign * group * 10i128.pow(zeros), (group % 17) as u32);
                let mut room = [0; MAX_BYTES];
                let len = Figure::new(Avx2::detect(), units, places).write(&mut room);
                assert_eq!(
                    &room[..len],
                    Decimal::new(units, places).to_string().as_bytes()
                );
            }
        }
    }
}
