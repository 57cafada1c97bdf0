//! Finds the column `game` in an Arrow IPC stream, so that the client needs no Arrow library.
//!
//! A stream is a series of messages: a marker, a length, that much FlatBuffers metadata, and a body.
//! The column is the first and is never compressed, so its values are each record batch's second buffer.

use std::ops::Range;

// Places of fields in Arrow's `Message.fbs`.
const HEADER_TYPE: usize = 1;
const HEADER: usize = 2;
const BODY_LENGTH: usize = 3;
const ROW_COUNT: usize = 0;
const BUFFERS: usize = 2;
/// A header's type.
const RECORD_BATCH: usize = 3;

/// Adds `offset` to the column, and shows `visit` each new value. `None` if the stream is damaged.
pub(super) fn renumber_games(
    stream: &mut [u8],
    offset: i32,
    mut visit: impl FnMut(i32),
) -> Option<()> {
    for column in Reader(stream).game_columns()? {
        for cell in stream.get_mut(column)?.as_chunks_mut().0 {
            let game = i32::from_le_bytes(*cell).checked_add(offset)?;
            *cell = game.to_le_bytes();
            visit(game);
        }
    }
    Some(())
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn game_columns(&self) -> Option<Vec<Range<usize>>> {
        let (mut columns, mut at) = (Vec::new(), 0);
        while at < self.0.len() {
            let length = self.number(at + 4, 4)?;
            let (message, body) = (self.follow(at + 8)?, at + 8 + length);
            if self.scalar(message, HEADER_TYPE, 1)? == RECORD_BATCH {
                let batch = self.follow(message + self.field(message, HEADER)?)?;
                let buffers = self.follow(batch + self.field(batch, BUFFERS)?)?;
                // After the count come an offset and a length for each buffer.
                let start = body + self.number(buffers + 4 + 16, 4)?;
                columns.push(start..start + 4 * self.scalar(batch, ROW_COUNT, 4)?);
            }
            at = body + self.scalar(message, BODY_LENGTH, 4)?;
        }
        Some(columns)
    }

    /// Little-endian. A response is so small that four bytes hold any of its 64-bit lengths.
    fn number(&self, at: usize, width: usize) -> Option<usize> {
        let bytes = self.0.get(at..at + width)?;
        Some((bytes.iter().rev()).fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
    }

    fn follow(&self, at: usize) -> Option<usize> {
        Some(at + self.number(at, 4)?)
    }

    /// Where a field lies within its table, or 0 if it is left out.
    fn field(&self, table: usize, place: usize) -> Option<usize> {
        let vtable = table.checked_add_signed(-(self.number(table, 4)? as i32 as isize))?;
        let entry = 4 + 2 * place;
        if entry >= self.number(vtable, 2)? {
            return Some(0);
        }
        self.number(vtable + entry, 2)
    }

    fn scalar(&self, table: usize, place: usize, width: usize) -> Option<usize> {
        match self.field(table, place)? {
            0 => Some(0),
            offset => self.number(table + offset, width),
        }
    }
}
