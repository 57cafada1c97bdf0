//! The moves of a reply, and their encoding in each format. They are nearly all that a stream sends.

mod arrow;
mod figure;
mod json;
mod protobuf;

use prost::Message;
use serde::Serialize;

pub(crate) use self::arrow::{Columns, Results, Table};
#[cfg(feature = "cli")]
pub(crate) use self::json::write_move as write_json_move;
pub(crate) use self::protobuf::MAX_BATCH_BYTES;
use super::Format;
use crate::api::Error;
use crate::game::Move;
use crate::solver::{
    DecimalTrace, EvaluatedMoves, Evaluation, Review, ReviewedMove, Trace, VariantTrace,
};

/// Moves that the solver makes as they are asked for.
pub(crate) enum Moves {
    None,
    Line(Trace),
    Evaluated(EvaluatedMoves),
    Graded(Review),
    Variant(VariantTrace),
}

/// One of [`Moves`].
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Played(Move, Option<Evaluation>),
    Reviewed(ReviewedMove),
}

impl Step {
    #[inline(always)]
    pub(crate) fn played(self) -> (Move, Option<Evaluation>) {
        match self {
            Self::Played(played, evaluation) => (played, evaluation),
            Self::Reviewed(step) => (step.played, Some(step.evaluation)),
        }
    }
}

/// The moves of a stream, which are encoded a response at a time.
pub(crate) trait MoveStream: Send + 'static {
    /// More than any move takes as protobuf, with its key, its length and the count of those remaining.
    const MOVE_BYTES: usize;

    fn len(&self) -> usize;

    /// The bytes that are held until this is dropped.
    fn heap_size(&self) -> usize;

    fn skip(&mut self, count: usize);

    /// Writes the next `count` as field 2, into room that was made for them. Tells the bytes written.
    fn write_protobuf(&mut self, count: usize, room: &mut [u8]) -> usize;

    /// Appends the next `count`, each with a comma after it.
    fn write_json(&mut self, count: usize, out: &mut Vec<u8>);

    /// Appends a response: `head` as field 1 with its name in JSON, then the `most` next moves
    /// or as many as fit in [`MAX_BATCH_BYTES`], and the count of those that remain.
    fn write_response(
        &mut self,
        format: Format,
        head: Option<(&str, impl Message + Serialize)>,
        most: usize,
        out: &mut Vec<u8>,
    ) -> Result<(), Error>
    where
        Self: Sized,
    {
        match format {
            Format::Protobuf => protobuf::write_response(head.map(|it| it.1), self, most, out),
            Format::Json => json::write_response(head, self, most, out)?,
        }
        Ok(())
    }
}

impl MoveStream for Moves {
    const MOVE_BYTES: usize = 100;

    fn len(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Line(moves) => moves.len(),
            Self::Evaluated(moves) => moves.len(),
            Self::Graded(moves) => moves.len(),
            Self::Variant(moves) => moves.len(),
        }
    }

    fn heap_size(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Line(moves) => moves.heap_size(),
            Self::Evaluated(moves) => moves.heap_size(),
            Self::Graded(moves) => moves.heap_size(),
            Self::Variant(moves) => moves.heap_size(),
        }
    }

    fn skip(&mut self, count: usize) {
        self.take(count, drop);
    }

    #[inline]
    fn write_protobuf(&mut self, count: usize, room: &mut [u8]) -> usize {
        protobuf::write_moves(self, count, room)
    }

    fn write_json(&mut self, count: usize, out: &mut Vec<u8>) {
        json::write_moves(self, count, out);
    }
}

impl MoveStream for DecimalTrace {
    const MOVE_BYTES: usize = 160;

    fn len(&self) -> usize {
        ExactSizeIterator::len(self)
    }

    fn heap_size(&self) -> usize {
        self.heap_size()
    }

    fn skip(&mut self, count: usize) {
        self.take(count).for_each(drop);
    }

    #[inline]
    fn write_protobuf(&mut self, count: usize, room: &mut [u8]) -> usize {
        protobuf::write_decimal_moves(self, count, room)
    }

    fn write_json(&mut self, count: usize, out: &mut Vec<u8>) {
        (self.take(count)).for_each(|step| json::write_decimal_move(&step, out));
    }
}

impl Moves {
    /// Visits the next `count`. Each kind gets a loop of its own, so `visit` should be `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: usize, mut visit: impl FnMut(Step)) {
        match self {
            Self::None => {}
            Self::Line(moves) => {
                for (_, played) in (0..count).zip(moves) {
                    visit(Step::Played(played, None));
                }
            }
            Self::Variant(moves) => {
                for (_, played) in (0..count).zip(moves) {
                    visit(Step::Played(played, None));
                }
            }
            Self::Evaluated(moves) => {
                for (_, (played, evaluation)) in (0..count).zip(moves) {
                    visit(Step::Played(played, Some(evaluation)));
                }
            }
            Self::Graded(moves) => {
                for (_, step) in (0..count).zip(moves) {
                    visit(Step::Reviewed(step));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
