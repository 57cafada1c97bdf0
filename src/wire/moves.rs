//! Encodes moves, which are nearly all that a stream sends.
//!
//! prost measures each message before it writes it, and checks its buffer at
//! every byte. A move is short and has only small field numbers, so here keys
//! and lengths are single bytes in a fixed buffer. The bytes are prost's.

use prost::Message;

use crate::api::proto;

pub(crate) const MAX_BATCH_BYTES: usize = 1 << 20;
/// More than any move takes, with its key, its length and the count of those remaining.
pub(crate) const MAX_MOVE_BYTES: usize = 100;

/// A response of Trace or Review: a head if it is the first, some moves, and
/// the count of those that remain.
pub(crate) trait MoveBatch: serde::Serialize + 'static {
    type Head: Send;
    type Move;

    fn from_parts(head: Option<Self::Head>, moves: Vec<Self::Move>, remaining: i32) -> Self;

    fn into_parts(self) -> (Option<Self::Head>, Vec<Self::Move>, i32);

    /// Appends a response with the `most` next of `moves`, or as many as fit in [`MAX_BATCH_BYTES`].
    fn write(
        head: Option<Self::Head>,
        moves: &mut dyn ExactSizeIterator<Item = Self::Move>,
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

            fn into_parts(self) -> (Option<$head_type>, Vec<$move>, i32) {
                (self.$head, self.moves, self.remaining_move_count)
            }

            fn write(
                $head: Option<$head_type>,
                moves: &mut dyn ExactSizeIterator<Item = $move>,
                most: usize,
                out: &mut Vec<u8>,
            ) {
                let full = out.len() + MAX_BATCH_BYTES - MAX_MOVE_BYTES;
                if $head.is_some() {
                    let alone = Self::from_parts($head, Vec::new(), 0);
                    out.extend(alone.encode_to_vec());
                }
                write_moves(moves, most, full, out);
            }
        }
    };
}
move_batch!(proto::TraceResponse, prediction: proto::Prediction, proto::Move);
move_batch!(proto::ReviewResponse, summary: proto::ReviewSummary, proto::ReviewedMove);

/// No move is added once `out` is longer than `full`.
fn write_moves<M: TinyMessage>(
    moves: &mut dyn ExactSizeIterator<Item = M>,
    most: usize,
    full: usize,
    out: &mut Vec<u8>,
) {
    let mut buffer = Buffer {
        bytes: [0; 128],
        len: 0,
    };
    for step in (&mut *moves).take(most) {
        buffer.message(2, Some(&step));
        buffer.move_to(out);
        if out.len() > full {
            break;
        }
    }
    buffer.int(3, moves.len() as i32);
    buffer.move_to(out);
}

/// A message of fewer than 126 bytes.
trait TinyMessage {
    fn write(&self, out: &mut Buffer);
}

struct Buffer {
    bytes: [u8; 128],
    len: usize,
}

impl Buffer {
    #[inline(always)]
    fn move_to(&mut self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.bytes[..self.len]);
        self.len = 0;
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes[self.len] = byte;
        self.len += 1;
    }

    #[inline(always)]
    fn int(&mut self, field: u8, value: impl Into<i64>) {
        let mut rest = value.into().cast_unsigned();
        if rest != 0 {
            self.push(field << 3);
            while rest >= 0x80 {
                self.push(rest as u8 | 0x80);
                rest >>= 7;
            }
            self.push(rest as u8);
        }
    }

    #[inline(always)]
    fn sint(&mut self, field: u8, value: i64) {
        self.int(field, value << 1 ^ value >> 63);
    }

    #[inline(always)]
    fn message(&mut self, field: u8, message: Option<&impl TinyMessage>) {
        if let Some(message) = message {
            self.push(field << 3 | 2);
            self.push(0);
            let start = self.len;
            message.write(self);
            self.bytes[start - 1] = (self.len - start) as u8;
        }
    }
}

impl TinyMessage for proto::Evaluation {
    #[inline(always)]
    fn write(&self, out: &mut Buffer) {
        out.sint(1, self.margin_if_left);
        out.sint(2, self.margin_if_right);
    }
}

impl TinyMessage for proto::Move {
    #[inline(always)]
    fn write(&self, out: &mut Buffer) {
        out.int(1, self.ply);
        out.int(2, self.player);
        out.int(3, self.side);
        out.int(4, self.index);
        out.sint(5, self.value);
        out.sint(6, self.player_one_score);
        out.sint(7, self.player_two_score);
        out.message(8, self.evaluation.as_ref());
    }
}

impl TinyMessage for proto::ReviewedMove {
    #[inline(always)]
    fn write(&self, out: &mut Buffer) {
        out.message(1, self.played_move.as_ref());
        out.int(2, self.grade);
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
