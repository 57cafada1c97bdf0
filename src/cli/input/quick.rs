//! The quick way through a line as programs write it: whole numbers in their shortest form, with one kind
//! of gap between them. Any other line is left to the lexer.

/// Appends the numbers of the first line of `text` and tells its length, if it is such a line.
#[inline]
pub(super) fn whole_numbers(text: &[u8], nums: &mut Vec<i64>) -> Option<usize> {
    const GAPS: [&[u8]; 6] = [b", ", b",", b" ", b"\t", b"; ", b";"];
    let (mut rest, mut gap, before) = (text, None, nums.len());
    'line: while let Some(number) = take_number(&mut rest) {
        nums.push(number);
        if !matches!(rest, [] | [b'\n', ..]) {
            gap = gap.or_else(|| GAPS.into_iter().find(|gap| rest.starts_with(gap)));
            for byte in gap.unwrap_or(b"\n") {
                if rest.split_off_first() != Some(byte) {
                    break 'line;
                }
            }
        }
        if let [] | [b'\n', ..] = rest {
            return Some(text.len() - rest.len());
        }
    }
    nums.truncate(before);
    None
}

#[inline]
fn take_number(text: &mut &[u8]) -> Option<i64> {
    const ONES: u64 = u64::MAX / 255;
    let is_negative = text.first() == Some(&b'-');
    let (sign, mut size) = (usize::from(is_negative), 0);
    let mut len = sign;
    // The first eight bytes are read at once, so that no branch depends on a short number's length.
    if let Some(&bytes) = text.first_chunk() {
        let values = (u64::from_le_bytes(bytes) ^ (0x30 * ONES)) & !(0xff * sign as u64);
        let others = (values.wrapping_add(0x76 * ONES) | values) & (0x80 * ONES);
        len = others.trailing_zeros() as usize / 8;
        size = values.checked_shl(64 - 8 * len as u32)?;
        size = (size.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        size = (size.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        size = size.wrapping_mul(1 + (10_000 << 32)) >> 32;
    }
    while let Some(digit @ b'0'..=b'9') = text.get(len) {
        size = size.wrapping_mul(10).wrapping_add((digit - b'0').into());
        len += 1;
    }
    // So many digits always fit.
    let is_shortest =
        matches!(text.split_off(..len)?[sign..], [_] | [b'1'..=b'9', ..]) && len <= 18;
    is_shortest.then(|| size.cast_signed() * (1 - 2 * i64::from(is_negative)))
}
