//! A plain list of any length, read in constant memory. Each piece of it is a list of its own.

use anyhow::{Context, Result, ensure};

use super::number::{Numbers, Syntax};
use super::reading::{Format, Options, Reading};
use super::text::{self, BLOCK_BYTES, Blocks, NO_SEPARATOR, is_gap};
use super::{counts, format, list, plain};
use crate::cli::{Stream, game::Array};

/// Input up to this size is read whole, so every form of it is understood.
const MAX_WHOLE_BYTES: usize = 8 << 20;
const JUDGED: &str = "its last line of 0 suggests games after their counts, but it was read as a stream; put a count of games above them, or read it as one list with --keep-count";

/// Where to end a piece: after a line or, within a long one, before a number. A comma may be inside one, so it comes last.
fn piece_len(bytes: &[u8]) -> Option<usize> {
    let (half, near) = (BLOCK_BYTES / 2, &bytes[BLOCK_BYTES / 2..BLOCK_BYTES]);
    let starts = |gaps: &[u8], pair: &[u8]| gaps.contains(&pair[0]) && !is_gap(pair[1]);
    let after = |gaps: &[u8]| near.windows(2).rposition(|it| starts(gaps, it));
    let end = memchr::memrchr(b'\n', near).or_else(|| after(b"\r\t ;"));
    Some(half + end.or_else(|| after(b","))? + 1)
}

/// Whether the input is long, and starts as one plain list does.
pub(super) fn is_streamable(blocks: &mut Blocks, options: &Options) -> Result<bool> {
    blocks.read_to(MAX_WHOLE_BYTES)?;
    // UTF-16 has zero bytes, and cannot be cut as other text is.
    let is_other = blocks.has_ended || blocks.bytes.iter().any(|it| b"\0[{".contains(it));
    if is_other || options.each_line {
        return Ok(false);
    }
    let start = text::decode(&blocks.bytes[..piece_len(&blocks.bytes).unwrap_or(0)])?;
    if start.is_empty() || format::decide(&start, options)? != Format::Plain {
        return Ok(false);
    }
    let list = plain::headed(&start, &mut Reading::in_pieces(options))?;
    // Only the end of a judge's file tells that it is one.
    let may_have_counts = list.rows() > 0 && list.widths[0] == 1;
    Ok(!may_have_counts || options.settles_counts())
}

/// The parts of one array. An error, at any point, voids them all.
pub(super) fn parts(mut blocks: Blocks, mut reading: Reading) -> Stream<'static, Array> {
    let (mut line, mut count, mut first, mut rows, mut is_amid_row) = (1, 0, None, 0, false);
    let mut top = None;
    let mut next_part = move || {
        // So the last piece is long too, and its lines show what their separators mean.
        blocks.read_to(2 * BLOCK_BYTES)?;
        let (len, is_last) = match blocks.bytes.len() {
            0 => return Ok(None),
            len if len < 2 * BLOCK_BYTES => (len, true),
            _ => (piece_len(&blocks.bytes).context(NO_SEPARATOR)?, false),
        };
        let piece = text::decode(&blocks.bytes[..len])?;
        let mut list = match first {
            None => plain::headed(&piece, &mut reading)?,
            Some(_) => list::read(&piece, line, Numbers::new(&mut reading, Syntax::Plain))?,
        };
        rows += list.rows() - usize::from(is_amid_row && list.widths.first() > Some(&1));
        is_amid_row = !piece.ends_with('\n') && list.widths.last() > Some(&1);
        plain::note_shape(&list, rows, &mut reading);
        (line, count) = (line + piece.matches('\n').count(), count + list.nums.len());
        if first.is_none() {
            top = counts::alone_on_top(&piece);
            first = Some(list.nums.get(0).context("it starts with no number")?);
            list.nums = list.nums.slice(reading.options.drop_count.into()..count);
        }
        if let Some(first) = first.filter(|_| is_last) {
            let last = list.nums.get(list.nums.len().wrapping_sub(1));
            let ends_in_zero = list.widths.last() == Some(&1) && last == Some(0.into());
            let has_frame =
                ends_in_zero && rows > 0 && first.whole::<usize>().is_some_and(|it| it < count);
            ensure!(!has_frame || reading.options.settles_counts(), JUDGED);
            reading.end_game()?;
            counts::check_top(top, count - 1, &reading.options)?;
            let doubt = counts::check_first(first, count - 1, &reading.options)?;
            doubt.inspect(|it| reading.note(it));
            reading.tell(None);
        }
        blocks.bytes.drain(..len);
        Ok(Some(list.nums))
    };
    Box::new(std::iter::from_fn(move || next_part().transpose()))
}
