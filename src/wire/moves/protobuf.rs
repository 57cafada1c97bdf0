//! Encodes moves as protobuf.
//!
//! prost measures each message before it writes it, and checks its buffer at
//! every byte. A move is short and has only small field numbers, so here keys
//! and lengths are single bytes, and room is made for many moves at once. The bytes are prost's.

use prost::Message;

use super::{MoveStream, Moves, Step, figure::Figure};
use crate::api::proto;
use crate::game::DecimalMove;
use crate::native::{Avx2, vectorized};
use crate::solver::DecimalTrace;
use crate::wire::messages;
use crate::wire::varint::{spread, zigzag};

pub(crate) const MAX_BATCH_BYTES: usize = 1 << 20;

/// How many moves room is made for at once.
const STRIDE: usize = 64;

pub(super) fn write_response<M: MoveStream>(
    head: Option<impl Message>,
    moves: &mut M,
    most: usize,
    out: &mut Vec<u8>,
) {
    // No move is added once `out` is longer than this.
    let full = out.len() + MAX_BATCH_BYTES - M::MOVE_BYTES;
    if let Some(head) = head {
        out.push(1 << 3 | 2);
        out.extend(head.encode_length_delimited_to_vec());
    }
    let (mut left, mut end) = (most.min(moves.len()), out.len());
    while left > 0 && end <= full {
        let count = left.min(STRIDE).min(1 + (full - end) / M::MOVE_BYTES);
        out.resize(end + count * M::MOVE_BYTES + WINDOW, 0);
        end += moves.write_protobuf(count, &mut out[end..]);
        left -= count;
    }
    out.resize(end + WINDOW, 0);
    let mut at = Cursor::new(&mut out[end..]);
    at.int(3, moves.len() as i32);
    end += usize::from(at.len);
    out.truncate(end);
}

#[inline]
pub(super) fn write_moves(moves: &mut Moves, count: usize, room: &mut [u8]) -> usize {
    let mut end = 0;
    moves.take(
        count,
        #[inline(always)]
        |step| {
            let mut at = Cursor::new(&mut room[end..]);
            match step {
                Step::Played(it, choice) => at.message(2, Some(&messages::played_move(it, choice))),
                Step::Reviewed(it) => at.message(2, Some(&messages::reviewed_move(it))),
            }
            end += usize::from(at.len);
        },
    );
    end
}

#[inline]
pub(super) fn write_decimal_moves(
    moves: &mut DecimalTrace,
    count: usize,
    room: &mut [u8],
) -> usize {
    let (mut end, avx2) = (0, Avx2::detect());
    vectorized(
        #[inline(always)]
        || {
            // All digits come first, so that no move waits for the length of the one before it.
            let mut steps = Vec::with_capacity(count);
            for step in moves.take(count) {
                let value = Figure::new(avx2, step.value, step.places);
                let score = Figure::new(avx2, step.scores[step.player as usize], step.places);
                steps.push((step, value, score));
            }
            let Some((first, ..)) = steps.first() else {
                return 0;
            };
            // A move changes only its player's score.
            let before = first.scores.map(|it| Figure::new(avx2, it, first.places));
            let mut scores = before.each_ref();
            for (step, value, score) in &steps {
                scores[step.player as usize] = score;
                let mut at = Cursor::new(&mut room[end..]);
                at.message(2, Some(&(step, [value, scores[0], scores[1]])));
                // With the longest figures, its length takes a second byte.
                if at.bytes[1] >= 0x80 {
                    at.bytes.copy_within(2..at.len.into(), 3);
                    (at.bytes[2], at.len) = (1, at.len + 1);
                }
                end += usize::from(at.len);
            }
            end
        },
    )
}

/// A message of fewer than 200 bytes.
pub(super) trait TinyMessage {
    fn write(&self, out: &mut Cursor);
}

/// No word that starts at a `u8` can reach past it, so writing needs no checks.
const WINDOW: usize = 256 + size_of::<u64>();

/// By a value's count of bits: the flags of its varint behind a key, and the length of both. A zero is left out.
const SHAPES: [(u64, u8); 50] = {
    let mut shapes = [(0, 0); 50];
    let mut bits = 1;
    while bits < shapes.len() {
        let len = bits.div_ceil(7);
        shapes[bits] = (
            0x8080_8080_8080_8000 & ((1 << (8 * len)) - 1),
            len as u8 + 1,
        );
        bits += 1;
    }
    shapes
};

pub(super) struct Cursor<'a> {
    bytes: &'a mut [u8; WINDOW],
    len: u8,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn new(room: &'a mut [u8]) -> Self {
        let bytes = room.first_chunk_mut().expect("room was made");
        Self { bytes, len: 0 }
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes[usize::from(self.len)] = byte;
        self.len += 1;
    }

    /// Unless the value is huge, the field is one word, and no branch depends on its length.
    #[inline(always)]
    fn int(&mut self, field: u8, value: impl Into<i64>) {
        let mut rest = value.into().cast_unsigned();
        if let Some(&(flags, len)) = SHAPES.get((u64::BITS - rest.leading_zeros()) as usize) {
            let word = spread(rest) << 8 | flags | u64::from(field << 3);
            self.bytes[self.len.into()..][..8].copy_from_slice(&word.to_le_bytes());
            self.len += len;
            return;
        }
        self.push(field << 3);
        while rest >= 0x80 {
            self.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.push(rest as u8);
    }

    /// The value is one of ours, so it fits a byte.
    #[inline(always)]
    fn variant(&mut self, field: u8, value: i32) {
        self.bytes[self.len.into()..][..2].copy_from_slice(&[field << 3, value as u8]);
        self.len += 2 * u8::from(value != 0);
    }

    #[inline(always)]
    fn sint(&mut self, field: u8, value: i64) {
        self.int(field, zigzag(value).cast_signed());
    }

    #[inline(always)]
    fn figure(&mut self, field: u8, figure: &Figure) {
        let room = self.bytes[usize::from(self.len) + 2..].first_chunk_mut();
        let len = figure.write(room.expect("a move is tiny")) as u8;
        self.push(field << 3 | 2);
        self.push(len);
        self.len += len;
    }

    #[inline(always)]
    fn message(&mut self, field: u8, message: Option<&impl TinyMessage>) {
        if let Some(message) = message {
            self.push(field << 3 | 2);
            self.push(0);
            let start = self.len;
            message.write(self);
            self.bytes[usize::from(start - 1)] = self.len - start;
        }
    }
}

impl TinyMessage for proto::Evaluation {
    #[inline(always)]
    fn write(&self, out: &mut Cursor) {
        out.sint(1, self.margin_if_left);
        out.sint(2, self.margin_if_right);
    }
}

impl TinyMessage for proto::Move {
    #[inline(always)]
    fn write(&self, out: &mut Cursor) {
        out.int(1, self.ply);
        out.variant(2, self.player);
        out.variant(3, self.side);
        out.int(4, self.index);
        out.sint(5, self.value);
        out.sint(6, self.player_one_score);
        out.sint(7, self.player_two_score);
        out.message(8, self.evaluation.as_ref());
    }
}

impl TinyMessage for proto::ReviewedMove {
    #[inline(always)]
    fn write(&self, out: &mut Cursor) {
        out.message(1, self.played_move.as_ref());
        out.variant(2, self.grade);
        out.int(3, self.points_lost);
        out.variant(4, self.stakes);
    }
}

impl TinyMessage for (&DecimalMove, [&Figure; 3]) {
    #[inline(always)]
    fn write(&self, out: &mut Cursor) {
        let (step, [value, one, two]) = self;
        out.int(1, step.ply as i32);
        out.variant(2, messages::player(step.player));
        out.variant(3, messages::side(step.side));
        out.int(4, step.index as i32);
        out.figure(5, value);
        out.figure(6, one);
        out.figure(7, two);
    }
}

#[cfg(test)]
pub(super) fn encoded(message: &impl TinyMessage) -> Vec<u8> {
    let mut room = [0; WINDOW];
    let mut at = Cursor::new(&mut room);
    message.write(&mut at);
    at.bytes[..at.len.into()].to_vec()
}
