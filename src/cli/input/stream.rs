//! A plain list of any length, read in constant memory. Each piece of it is a list of its own.

use anyhow::{Context, Result, ensure};

use super::reading::{Format, Reading};
use super::text::{self, BLOCK_BYTES, Blocks, NO_SEPARATOR, is_gap};
use super::{counts, format, list, number::Syntax, plain};
use crate::cli::{game::Array, report::tell};

/// Input up to this size is read whole, so every form of it is understood.
const MAX_WHOLE_BYTES: usize = 8 << 20;
const JUDGED: &str = "its last line of 0 suggests games after their counts, but it was read as a stream; put a count of games above them, or read it as one list with --keep-count";

/// Where to end a piece: after a line or, within a long one, before a number. A comma may be inside one, so it comes last.
fn piece_len(bytes: &[u8]) -> Option<usize> {
    let (half, near) = (BLOCK_BYTES / 2, &bytes[BLOCK_BYTES / 2..BLOCK_BYTES]);
    let after = |gaps: &[u8]| {
        near.windows(2)
            .rposition(|it| gaps.contains(&it[0]) && !is_gap(it[1]))
    };
    let end = memchr::memrchr(b'\n', near).or_else(|| after(b"\r\t ;"));
    Some(half + end.or_else(|| after(b","))? + 1)
}

/// Whether the input is long, and starts as one plain list does.
pub(super) fn is_streamable(blocks: &mut Blocks, mut reading: Reading) -> Result<bool> {
    blocks.read_to(MAX_WHOLE_BYTES)?;
    // UTF-16 has zero bytes, and cannot be cut as other text is.
    let is_other = blocks.has_ended || blocks.bytes.iter().any(|it| b"\0[{".contains(it));
    if is_other || reading.options.each_line {
        return Ok(false);
    }
    let start = text::decode(&blocks.bytes[..piece_len(&blocks.bytes).unwrap_or(0)])?;
    if start.is_empty() || format::decide(&start, &reading.options)? != Format::Plain {
        return Ok(false);
    }
    let (body, line, syntax) = plain::body(&start, &mut reading)?;
    let list = plain::labelled(body, line, syntax, &mut reading)?;
    // Only the end of a judge's file tells that it is one.
    let may_have_counts = list.rows() > 0 && list.widths[0] == 1;
    Ok(!may_have_counts || reading.options.settles_counts())
}

/// The parts of one array. An error, at any point, voids them all.
pub(super) fn parts(
    mut blocks: Blocks,
    mut reading: Reading,
) -> impl Iterator<Item = Result<Array>> {
    let (mut line, mut count, mut first) = (1, 0, None);
    let (mut rows, mut is_amid_row) = (0, false);
    let mut next_part = move || {
        // So the last piece is long too, and its lines show what their separators mean.
        blocks.read_to(2 * BLOCK_BYTES)?;
        let is_last = blocks.bytes.len() < 2 * BLOCK_BYTES;
        let len = is_last
            .then_some(blocks.bytes.len())
            .or_else(|| piece_len(&blocks.bytes));
        let len = len.context(NO_SEPARATOR)?;
        let piece = text::decode(&blocks.bytes[..len])?;
        let mut list = if first.is_none() {
            let (body, line, syntax) = plain::body(&piece, &mut reading)?;
            plain::labelled(body, line, syntax, &mut reading)?
        } else {
            list::read(&piece, line, Syntax::Plain, &mut reading)?
        };
        rows += list.rows() - usize::from(is_amid_row && list.widths.first() > Some(&1));
        is_amid_row = !piece.ends_with('\n') && list.widths.last() > Some(&1);
        plain::note_shape(&list, rows, &mut reading);
        (line, count) = (line + piece.matches('\n').count(), count + list.nums.len());
        if first.is_none() {
            first = Some(list.nums.get(0).context("it starts with no number")?);
            list.nums = list.nums.slice(reading.options.drop_count.into()..count);
        }
        if let Some(first) = first.filter(|_| is_last) {
            let last = list.nums.get(list.nums.len().wrapping_sub(1));
            let ends_in_zero = list.widths.last() == Some(&1) && last == Some(0.into());
            let has_frame =
                ends_in_zero && rows > 0 && first.whole::<usize>().is_some_and(|it| it < count);
            ensure!(!has_frame || reading.options.settles_counts(), JUDGED);
            let doubt = counts::check_first(first, count - 1, &reading.options)?;
            (reading.notes().chain(doubt)).for_each(|note| tell("note", &note));
        }
        blocks.bytes.drain(..len);
        Ok((list.nums, is_last))
    };
    let mut is_done = false;
    std::iter::from_fn(move || {
        let part: Result<_> = (!is_done).then(&mut next_part)?;
        is_done = !matches!(part, Ok((_, false)));
        Some(part.map(|it| it.0))
    })
}
