//! A reply's encoded messages. Trace and Review share one framing.
//!
//! Moves are encoded straight into the response, which gives its exact size
//! as it grows and needs no list of them.

use prost::{Message, encoding};

use super::Error;
use super::answer::Replay;
use super::encode::{self, Short};

// The field numbers of both `TraceResponse` and `ReviewResponse`.
const HEAD: u32 = 1;
const MOVES: u8 = 2;
const REMAINING_MOVE_COUNT: u32 = 3;

const MAX_RESPONSE_BYTES: usize = 1 << 20;
/// More than any move takes, with its key, its length and the count of those remaining.
const MAX_MOVE_BYTES: usize = 100;

/// The most moves in one response.
#[derive(Clone, Copy)]
pub(super) struct BatchSize(usize);

impl BatchSize {
    pub(super) fn new(requested: i32) -> Result<Self, Error> {
        let size = usize::try_from(requested).map_err(|_| Error::InvalidBatchSize(requested))?;
        Ok(Self(size.max(1)))
    }

    /// The memory for a stream's responses on their way out: one being encoded
    /// and compressed, with room for growth, or a few small ones in a queue.
    pub(super) fn buffers(self, moves: usize) -> usize {
        let response = (self.0 * MAX_MOVE_BYTES).clamp(64 << 10, MAX_RESPONSE_BYTES);
        4 * response.min(moves * MAX_MOVE_BYTES)
    }
}

/// The messages that answer a call, encoded as they are asked for.
pub(crate) trait Reply: Send {
    /// The memory needed until the last message is out.
    fn memory(&self) -> usize;

    /// About how many bytes the next message has at most, or `None` after the last.
    fn next_size(&self) -> Option<usize>;

    /// Appends the next message to `out`, and tells how many moves it has.
    fn write_next(&mut self, out: &mut Vec<u8>) -> usize;
}

/// The reply of a unary call.
pub(super) struct Single(Option<Vec<u8>>);

impl Single {
    pub(super) fn new(message: &impl Message) -> Self {
        Self(Some(message.encode_to_vec()))
    }
}

impl Reply for Single {
    /// The message, its frame, and a compressed copy.
    fn memory(&self) -> usize {
        3 * self.next_size().unwrap_or(0)
    }

    fn next_size(&self) -> Option<usize> {
        self.0.as_ref().map(Vec::len)
    }

    fn write_next(&mut self, out: &mut Vec<u8>) -> usize {
        out.extend(self.0.take().unwrap_or_default());
        0
    }
}

/// The reply of a streaming call.
pub(super) struct Batches<Head, Move> {
    head: Option<Head>,
    moves: Box<dyn ExactSizeIterator<Item = Move> + Send>,
    size: BatchSize,
    memory: usize,
}

impl<Head, Move> Batches<Head, Move> {
    pub(super) fn new(replay: Replay<Head, Move>, size: BatchSize) -> Self {
        Self {
            memory: replay.heap_size + size.buffers(replay.moves.len()),
            head: Some(replay.head),
            moves: replay.moves,
            size,
        }
    }
}

impl<Head: Message, Move: Short> Reply for Batches<Head, Move> {
    fn memory(&self) -> usize {
        self.memory
    }

    fn next_size(&self) -> Option<usize> {
        let moves = self.moves.len().min(self.size.0);
        (self.head.is_some() || moves > 0).then_some(moves * MAX_MOVE_BYTES)
    }

    fn write_next(&mut self, out: &mut Vec<u8>) -> usize {
        let full = out.len() + MAX_RESPONSE_BYTES - MAX_MOVE_BYTES;
        if let Some(head) = self.head.take() {
            encoding::message::encode(HEAD, &head, out);
        }
        let mut count = 0;
        while count < self.size.0
            && out.len() <= full
            && let Some(step) = self.moves.next()
        {
            encode::append(MOVES, &step, out);
            count += 1;
        }
        let remaining = self.moves.len() as i32;
        if remaining > 0 {
            encoding::int32::encode(REMAINING_MOVE_COUNT, &remaining, out);
        }
        count
    }
}
