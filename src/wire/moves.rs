//! Encodes moves, which are nearly all that a stream sends.
//!
//! prost measures each message before it writes it, and checks its buffer at
//! every byte. A move is short and has only small field numbers, so here keys
//! and lengths are single bytes, and room is made for many moves at once. The bytes are prost's.

use prost::Message;

use super::table::{Row, Table};
use super::varint::zigzag;
use crate::api::proto;

pub(crate) const MAX_BATCH_BYTES: usize = 1 << 20;
/// More than any move takes, with its key, its length and the count of those remaining.
pub(crate) const MAX_MOVE_BYTES: usize = 100;

/// How many moves room is made for at once.
const STRIDE: usize = 64;

/// Moves that are made as they are asked for. Its loops are compiled for each
/// source of moves, so that no move passes through a virtual call.
pub(crate) trait Moves<M>: ExactSizeIterator<Item = M> + Send {
    /// Appends up to `most` as field 2, and the count of the rest as field 3.
    /// No move is added once `out` is longer than `full`.
    fn encode(&mut self, most: usize, full: usize, out: &mut Vec<u8>);

    fn tabulate(&mut self, count: usize, game: i32, table: &mut Table);
}

impl<M: TinyMessage + Row, I: ExactSizeIterator<Item = M> + Send> Moves<M> for I {
    fn encode(&mut self, most: usize, full: usize, out: &mut Vec<u8>) {
        let (mut left, mut end) = (most.min(self.len()), out.len());
        while left > 0 && end <= full {
            let count = left.min(STRIDE).min(1 + (full - end) / MAX_MOVE_BYTES);
            out.resize(end + count * MAX_MOVE_BYTES + WINDOW, 0);
            let room = &mut out[..];
            for (_, step) in (0..count).zip(&mut *self) {
                end += Cursor::write(&mut room[end..], |at| at.message(2, Some(&step)));
            }
            left -= count;
        }
        out.resize(end + WINDOW, 0);
        end += Cursor::write(&mut out[end..], |at| at.int(3, self.len() as i32));
        out.truncate(end);
    }

    fn tabulate(&mut self, count: usize, game: i32, table: &mut Table) {
        table.fill(game, count, self);
    }
}

/// A response of Trace or Review: a head if it is the first, some moves, and
/// the count of those that remain.
pub(crate) trait MoveBatch: serde::Serialize + 'static {
    type Head: Send;
    type Move: TinyMessage + Row;

    fn from_parts(head: Option<Self::Head>, moves: Vec<Self::Move>, remaining: i32) -> Self;

    fn into_parts(self) -> (Option<Self::Head>, Vec<Self::Move>);

    /// Appends a response with the `most` next of `moves`, or as many as fit in [`MAX_BATCH_BYTES`].
    fn write(
        head: Option<Self::Head>,
        moves: &mut dyn Moves<Self::Move>,
        most: usize,
        out: &mut Vec<u8>,
    );
}

macro_rules! move_batch {
    ($response:ty, $head:ident: $head_type:ty, $move:ty) => {
        impl MoveBatch for $response {
            type Head = $head_type;
            type Move = $move;

            fn from_parts($head: Option<$head_type>, moves: Vec<$move>, remaining: i32) -> Self {
                Self {
                    $head,
                    moves,
                    remaining_move_count: remaining,
                }
            }

            fn into_parts(self) -> (Option<$head_type>, Vec<$move>) {
                (self.$head, self.moves)
            }

            fn write(
                $head: Option<$head_type>,
                moves: &mut dyn Moves<$move>,
                most: usize,
                out: &mut Vec<u8>,
            ) {
                let full = out.len() + MAX_BATCH_BYTES - MAX_MOVE_BYTES;
                if $head.is_some() {
                    let alone = Self::from_parts($head, Vec::new(), 0);
                    out.extend(alone.encode_to_vec());
                }
                moves.encode(most, full, out);
            }
        }
    };
}
move_batch!(proto::TraceResponse, prediction: proto::Prediction, proto::Move);
move_batch!(proto::ReviewResponse, summary: proto::ReviewSummary, proto::ReviewedMove);

/// A message of fewer than 126 bytes.
pub(crate) trait TinyMessage {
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

pub(crate) struct Cursor<'a> {
    bytes: &'a mut [u8; WINDOW],
    len: u8,
}

impl Cursor<'_> {
    /// Tells how much of `room` was written.
    #[inline(always)]
    fn write(room: &mut [u8], write: impl FnOnce(&mut Cursor)) -> usize {
        let bytes = room.first_chunk_mut().expect("room was made");
        let mut cursor = Cursor { bytes, len: 0 };
        write(&mut cursor);
        cursor.len.into()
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
            // Groups of 28 bits move apart, then those of 14 and of 7.
            rest += (rest & 0x00ff_ffff_f000_0000) * 15;
            rest += (rest & 0x0fff_c000_0fff_c000) * 3;
            rest += rest & 0x3f80_3f80_3f80_3f80;
            let word = rest << 8 | flags | u64::from(field << 3);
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
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn number() -> impl Strategy<Value = i64> {
        prop_oneof![
            Just(0),
            Just(i64::MIN),
            (any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift)
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        /// Every field is named, so that a new one cannot be forgotten above.
        #[test]
        fn the_bytes_are_those_of_prost(
            n in prop::array::uniform8(number()),
            kinds in prop::array::uniform3(0..4),
            evaluated: bool,
        ) {
            let played = proto::Move {
                ply: n[0] as i32 & i32::MAX,
                player: kinds[0],
                side: kinds[1],
                index: n[1] as i32 & i32::MAX,
                value: n[2],
                player_one_score: n[3],
                player_two_score: n[4],
                evaluation: evaluated.then_some(proto::Evaluation { margin_if_left: n[5], margin_if_right: n[6] }),
            };
            let reviewed = proto::ReviewedMove { played_move: Some(played), grade: kinds[2], points_lost: n[7] };
            let review = proto::ReviewResponse { summary: evaluated.then(Default::default), moves: vec![reviewed; 2], remaining_move_count: 198 };
            let trace = proto::TraceResponse { prediction: evaluated.then(Default::default), moves: vec![played], remaining_move_count: 0 };
            let mut bytes = Vec::new();
            proto::ReviewResponse::write(review.summary, &mut std::iter::repeat_n(reviewed, 200), 2, &mut bytes);
            proto::TraceResponse::write(trace.prediction, &mut std::iter::once(played), 2, &mut bytes);
            prop_assert_eq!(bytes, [review.encode_to_vec(), trace.encode_to_vec()].concat());
        }
    }
}
