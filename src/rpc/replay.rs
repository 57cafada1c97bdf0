//! A stream of moves, divided into responses.

use prost::Message;
use serde::Serialize;

use super::{cost::Cost, reply::Reply};
use crate::api::{Checkpoint, Error};
use crate::wire::{Format, MAX_BATCH_BYTES, MoveStream};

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
    pub(super) fn buffers<M: MoveStream>(self, moves: usize) -> usize {
        let response = (self.0 * M::MOVE_BYTES).clamp(32 << 10, MAX_BATCH_BYTES);
        4 * response.min(moves * M::MOVE_BYTES)
    }
}

pub(super) struct Replay<H, M> {
    /// What the first response opens with, and that field's name in JSON.
    head: Option<(&'static str, H)>,
    moves: M,
    /// The ply of the last move.
    end: usize,
    batch: BatchSize,
    memory: usize,
}

impl<H, M: MoveStream> Replay<H, M> {
    pub(super) fn new(head: (&'static str, H), moves: M, end: usize, batch: BatchSize) -> Self {
        Self {
            head: Some(head),
            memory: moves.heap_size() + batch.buffers::<M>(moves.len()),
            moves,
            end,
            batch,
        }
    }
}

impl<H: Message + Serialize + 'static, M: MoveStream> Reply for Replay<H, M> {
    fn next_cost(&self) -> Option<Cost> {
        let moves = self.moves.len().min(self.batch.0);
        (self.head.is_some() || moves > 0).then(|| Cost::memory(moves * M::MOVE_BYTES))
    }

    fn write_next(
        &mut self,
        format: Format,
        _: Checkpoint,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        (self.moves).write_response(format, self.head.take(), self.batch.0, out)
    }

    fn memory(&self) -> usize {
        self.memory
    }

    fn moves_left(&self) -> usize {
        self.moves.len()
    }

    fn last_ply(&self) -> usize {
        self.end - self.moves.len()
    }

    fn resume_after(&mut self, ply: usize) -> Result<(), Error> {
        let bound = self.end;
        if ply > bound {
            return Err(Error::InvalidEventId { ply, bound });
        }
        self.moves.skip(ply.saturating_sub(self.last_ply()));
        self.head.take_if(|_| ply == bound);
        Ok(())
    }
}
