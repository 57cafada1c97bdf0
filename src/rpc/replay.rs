//! A stream of moves, and its division into responses. Trace and Review share both.

use super::cost::Cost;
use super::reply::{Reply, Response};
use crate::api::{Checkpoint, Error};
use crate::wire::{MAX_BATCH_BYTES, MAX_MOVE_BYTES, MoveBatch, Moves};

/// In JSON a move takes under 400 bytes, so these fit in [`MAX_BATCH_BYTES`].
const MAX_JSON_MOVES: usize = 2_500;

/// What a stream's first response opens with, and its moves, which are made as they are asked for.
pub(crate) struct Replay<B: MoveBatch> {
    pub(crate) head: B::Head,
    pub(crate) moves: Box<dyn Moves<B::Move>>,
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
        Ok(Self(size.max(1)))
    }

    /// The memory for a stream's responses on their way out: one being encoded
    /// and compressed, with room for growth, or a chunk of small ones.
    pub(super) fn buffers(self, moves: usize) -> usize {
        let response = (self.0 * MAX_MOVE_BYTES).clamp(32 << 10, MAX_BATCH_BYTES);
        4 * response.min(moves * MAX_MOVE_BYTES)
    }
}

/// A replay, divided into responses.
pub(super) struct Batches<B: MoveBatch> {
    head: Option<B::Head>,
    moves: Box<dyn Moves<B::Move>>,
    size: BatchSize,
    memory: usize,
}

impl<B: MoveBatch> Batches<B> {
    pub(super) fn new(replay: Replay<B>, size: BatchSize) -> Self {
        Self {
            memory: replay.heap_size + size.buffers(replay.moves.len()),
            head: Some(replay.head),
            moves: replay.moves,
            size,
        }
    }
}

impl<B: MoveBatch> Reply for Batches<B> {
    fn next_cost(&self) -> Option<Cost> {
        let moves = self.moves.len().min(self.size.0);
        (self.head.is_some() || moves > 0).then(|| Cost::memory(moves * MAX_MOVE_BYTES))
    }

    fn next(&mut self, _: Checkpoint) -> Result<&mut dyn Response, Error> {
        Ok(self)
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn moves_left(&self) -> usize {
        self.moves.len()
    }
}

/// How many moves fit depends on the encoding, so a batch takes them as it is written.
impl<B: MoveBatch> Response for Batches<B> {
    fn write_protobuf(&mut self, out: &mut Vec<u8>) {
        B::write(self.head.take(), &mut *self.moves, self.size.0, out);
    }

    fn write_json(&mut self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let moves = self
            .moves
            .by_ref()
            .take(self.size.0.min(MAX_JSON_MOVES))
            .collect();
        let batch = B::from_parts(self.head.take(), moves, self.moves.len() as i32);
        serde_json::to_writer(out, &batch)
    }
}
