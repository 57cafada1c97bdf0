//! A stream of moves, and its division into responses. Trace and Review share both.

use prost::Message;

use super::cost::Cost;
use super::reply::{Reply, Response};
use crate::api::{Checkpoint, Error};
use crate::wire::MoveBatch;

const MAX_RESPONSE_BYTES: usize = 1 << 20;
/// More than any move takes, with its key, its length and the count of those remaining.
const MAX_MOVE_BYTES: usize = 100;
/// So many moves and a head always fit in a response, and need no measuring.
const SURELY_FITTING: usize = 10_000;
/// More moves never fit: over so many plies, one takes at least 12 bytes.
const MOST_FITTING: usize = MAX_RESPONSE_BYTES / 12;

/// What a stream's first response opens with, and its moves, which are made as they are asked for.
pub(crate) struct Replay<B: MoveBatch> {
    pub(crate) head: B::Head,
    pub(crate) moves: Box<dyn ExactSizeIterator<Item = B::Move> + Send>,
    /// The bytes that `moves` holds until it is dropped.
    heap_size: usize,
}

impl<B: MoveBatch> Replay<B> {
    /// Skips `skipped` moves now, while the caller still has a compute slot.
    pub(super) fn new(
        head: B::Head,
        mut moves: impl ExactSizeIterator<Item = B::Move> + Send + 'static,
        skipped: usize,
        heap_size: usize,
    ) -> Self {
        moves.by_ref().take(skipped).for_each(drop);
        let moves = Box::new(moves);
        Self {
            head,
            moves,
            heap_size,
        }
    }
}

pub(super) fn resume_ply(ply: i32, bound: usize) -> Result<usize, Error> {
    let valid = usize::try_from(ply).ok().filter(|&ply| ply <= bound);
    valid.ok_or(Error::InvalidResumePly { ply, bound })
}

/// The most moves in one response.
#[derive(Clone, Copy)]
pub(super) struct BatchSize(usize);

impl BatchSize {
    pub(super) fn new(requested: i32) -> Result<Self, Error> {
        let size = usize::try_from(requested).map_err(|_| Error::InvalidBatchSize(requested))?;
        Ok(Self(size.clamp(1, MOST_FITTING)))
    }

    /// The memory for a stream's responses on their way out: one as a message,
    /// encoded with room for growth, and compressed; or a few small ones in a queue.
    pub(super) fn buffers<B: MoveBatch>(self, moves: usize) -> usize {
        let encoded = (self.0 * MAX_MOVE_BYTES).clamp(64 << 10, MAX_RESPONSE_BYTES);
        self.0.min(moves) * size_of::<B::Move>() + 3 * encoded.min(moves * MAX_MOVE_BYTES)
    }
}

/// A replay, divided into responses.
pub(super) struct Batches<B: MoveBatch> {
    head: Option<B::Head>,
    moves: Box<dyn ExactSizeIterator<Item = B::Move> + Send>,
    size: BatchSize,
    memory: usize,
    /// The latest response. The next one reuses its room.
    response: B,
}

impl<B: MoveBatch> Batches<B> {
    pub(super) fn new(replay: Replay<B>, size: BatchSize) -> Self {
        let count = replay.moves.len();
        Self {
            head: Some(replay.head),
            moves: replay.moves,
            size,
            memory: replay.heap_size + size.buffers::<B>(count),
            response: B::new(None, Vec::with_capacity(count.min(size.0)), 0),
        }
    }
}

impl<B: MoveBatch> Reply for Batches<B> {
    fn next_cost(&self) -> Option<Cost> {
        let moves = self.moves.len().min(self.size.0);
        (self.head.is_some() || moves > 0).then(|| Cost::memory(moves * MAX_MOVE_BYTES))
    }

    fn next(&mut self, _: Checkpoint) -> Result<&dyn Response, Error> {
        let (_, mut moves, _) = std::mem::take(&mut self.response).into_parts();
        moves.clear();
        let (head, mut wanted) = (self.head.take(), self.moves.by_ref().take(self.size.0));
        if wanted.len() <= SURELY_FITTING {
            moves.extend(wanted);
        } else {
            let mut bytes = B::new(head, Vec::new(), 0).encoded_len();
            while bytes <= MAX_RESPONSE_BYTES - MAX_MOVE_BYTES
                && let Some(step) = wanted.next()
            {
                // Its key and its length take a byte each.
                bytes += 2 + step.encoded_len();
                moves.push(step);
            }
        }
        self.response = B::new(head, moves, self.moves.len() as i32);
        Ok(self)
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn moves_left(&self) -> usize {
        self.moves.len()
    }
}

impl<B: MoveBatch> Response for Batches<B> {
    fn write_protobuf(&self, out: &mut Vec<u8>) {
        self.response.write(out);
    }
}
