//! Writes a figure as `Decimal` displays it, without allocating. A move has three.

/// A sign, a zero, the point and 38 places.
pub(super) const MAX_BYTES: usize = 41;

/// Writes `units` of the last of `places` to the start of `room`, and tells the length.
#[inline(always)]
pub(super) fn write(units: i128, places: u32, room: &mut [u8; MAX_BYTES]) -> usize {
    let (mut buffer, places) = (itoa::Buffer::new(), places as usize);
    let digits = match u64::try_from(units.unsigned_abs()) {
        Ok(narrow) => buffer.format(narrow),
        Err(_) => buffer.format(units.unsigned_abs()),
    };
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
