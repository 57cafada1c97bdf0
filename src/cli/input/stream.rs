//! A plain list of any length, read in constant memory.

use anyhow::{Context, Result, ensure};

use super::blocks::{BLOCK_BYTES, Blocks};
use super::content::Array;
use super::list::{List, is_gap};
use super::plain::{self, Body};
use super::{count::FirstNumber, number::Syntax, table::Table, text};
use crate::cli::report::tell;
use crate::game::Decimal;

/// Input up to this size is read whole, so every form of it is understood.
const MAX_WHOLE_BYTES: usize = 8 << 20;
/// About how much text makes one part.
const PIECE_BYTES: usize = BLOCK_BYTES / 8;

/// The parts of one array. An error, at any point, voids them all.
pub(in crate::cli) struct Parts {
    name: String,
    blocks: Blocks,
    /// How much of the bytes at hand has been parsed.
    taken: usize,
    list: List,
    first_number: FirstNumber,
    first: Option<Decimal>,
    count: usize,
    notes: Vec<String>,
    is_done: bool,
}

/// Whether the input is long, and starts as a plain list does.
pub(super) fn is_streamable(blocks: &mut Blocks, first_number: FirstNumber) -> Result<bool> {
    while !blocks.has_ended && blocks.bytes.len() < MAX_WHOLE_BYTES {
        blocks.read_more()?;
    }
    // UTF-16 has zero bytes, and cannot be cut as other text is.
    if blocks.has_ended || blocks.bytes.iter().any(|byte| b"\0[{(".contains(byte)) {
        return Ok(false);
    }
    let start = text::decode(&blocks.bytes[..piece_len(&blocks.bytes)])?;
    let Ok(body) = Body::find(&start, first_number.reading(), &mut Vec::new()) else {
        return Ok(false);
    };
    let mut list = body.list();
    let is_list = Table::find(&start, None).is_none()
        && list.feed(body.text).and_then(|_| list.feed("\n")).is_ok();
    // That is how a contest file starts, and only its end tells whether it is one.
    let may_have_counts = list.layout.starts_alone() && list.layout.rows() > 0;
    Ok(is_list && !(may_have_counts && first_number == FirstNumber::Unknown))
}

/// Where to end a piece: after a line or, within a long one, before a gap.
fn piece_len(bytes: &[u8]) -> usize {
    let near = &bytes[..bytes.len().min(PIECE_BYTES)];
    let line_end = near.iter().rposition(|&byte| byte == b'\n');
    let line_end = line_end.filter(|&at| at >= near.len() / 2).map(|at| at + 1);
    let gap_start = |pair: &[u8]| !is_gap(&pair[0]) && is_gap(&pair[1]);
    let gap = || {
        near.windows(2)
            .rposition(gap_start)
            .or_else(|| bytes.windows(2).position(gap_start))
    };
    line_end.or_else(|| gap().map(|at| at + 1)).unwrap_or(0)
}

impl Parts {
    pub(super) fn new(name: String, blocks: Blocks, first_number: FirstNumber) -> Self {
        Self {
            name,
            blocks,
            taken: 0,
            list: List::new(Syntax::Plain, 1),
            first_number,
            first: None,
            count: 0,
            notes: Vec::new(),
            is_done: false,
        }
    }

    fn next_part(&mut self) -> Result<Array> {
        if self.blocks.bytes.len() - self.taken < BLOCK_BYTES && !self.blocks.has_ended {
            self.blocks.bytes.drain(..std::mem::take(&mut self.taken));
            self.blocks.read_more()?;
        }
        let rest = &self.blocks.bytes[self.taken..];
        let len = match piece_len(rest) {
            len if self.blocks.has_ended && (len == 0 || rest.len() <= PIECE_BYTES) => rest.len(),
            len => len,
        };
        ensure!(
            len > 0 || self.blocks.has_ended,
            "it goes on for over 1 MiB with no number, space, comma or line end"
        );
        self.is_done = self.blocks.has_ended && len == rest.len();
        self.taken += len;

        let piece = text::decode(&rest[..len])?;
        let mut piece = &*piece;
        if self.first.is_none() {
            let body = Body::find(piece, self.first_number.reading(), &mut self.notes)?;
            (self.list, piece) = (body.list(), body.text);
        }
        let mut nums = self.list.feed(piece)?;
        self.count += nums.len();
        if self.first.is_none() {
            self.first = nums.get(0);
            nums = nums.slice(usize::from(self.first_number == FirstNumber::Count)..nums.len());
        }
        if self.is_done {
            self.finish()?;
        }
        Ok(nums)
    }

    fn finish(&mut self) -> Result<()> {
        self.list.finish()?;
        let reading = self.first_number.reading();
        ensure!(
            self.first_number != FirstNumber::Unknown || self.list.layout.contest.form().is_none(),
            "its end shows that it is games after their counts, but it was read as a stream; put a count of games above them, or read it as one list with --keep-count"
        );
        if let Some(first) = self.first {
            self.notes
                .extend(self.first_number.check(first, self.count - 1)?);
        }
        self.notes.extend(plain::notes(&self.list, reading));
        self.notes.iter().for_each(|note| tell("note", note));
        Ok(())
    }
}

impl Iterator for Parts {
    type Item = Result<Array>;

    fn next(&mut self) -> Option<Result<Array>> {
        (!self.is_done).then(|| self.next_part().with_context(|| self.name.clone()))
    }
}
