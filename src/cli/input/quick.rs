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

/// The sign is taken apart, so that no branch depends on it.
#[inline]
fn take_number(text: &mut &[u8]) -> Option<i64> {
    let sign = usize::from(text.first() == Some(&b'-'));
    let (size, len) = atoi_simd::parse_prefix_pos::<i64, false>(&text[sign..]).ok()?;
    let digits = &text.split_off(..sign + len)?[sign..];
    matches!(digits, [_] | [b'1'..=b'9', ..]).then_some(size * (1 - 2 * sign as i64))
}
