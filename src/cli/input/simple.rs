//! The quick way through a line as programs write it: whole numbers in their
//! shortest form, with one kind of gap between them. Such a line has one reading.

/// So many digits always fit in an `i64`.
const MAX_DIGITS: usize = 18;
const GAPS: [&[u8]; 4] = [b", ", b",", b" ", b"\t"];

/// Appends the numbers of the first line of `text`, and tells its length.
/// If it is not such a line, nothing is appended.
#[inline]
pub(super) fn read_line(text: &[u8], nums: &mut Vec<i64>) -> Option<usize> {
    let before = nums.len();
    let rest = read_numbers(text, nums);
    if rest.is_none() {
        nums.truncate(before);
    }
    Some(text.len() - rest?.len())
}

#[inline]
fn read_numbers<'a>(text: &'a [u8], nums: &mut Vec<i64>) -> Option<&'a [u8]> {
    let (mut rest, mut gap) = (text, None);
    loop {
        nums.push(take_number(&mut rest)?);
        if let [] | [b'\n', ..] = rest {
            return Some(rest);
        }
        gap = gap.or_else(|| GAPS.into_iter().find(|gap| rest.starts_with(gap)));
        for byte in gap? {
            rest.split_off_first().filter(|&next| next == byte)?;
        }
    }
}

#[inline]
fn take_number(text: &mut &[u8]) -> Option<i64> {
    let is_negative = text.first() == Some(&b'-');
    let digits = &text[usize::from(is_negative)..];
    let (mut size, mut len) = (0i64, 0);
    while let Some(digit @ b'0'..=b'9') = digits.get(len) {
        size = size.wrapping_mul(10).wrapping_add((digit - b'0').into());
        len += 1;
    }
    *text = &digits[len..];
    let is_shortest = len == 1 || (2..=MAX_DIGITS).contains(&len) && digits[0] != b'0';
    is_shortest.then(|| size * (1 - 2 * i64::from(is_negative)))
}
