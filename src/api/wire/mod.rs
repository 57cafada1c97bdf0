//! Reads requests in two passes: first count, then decode.
//!
//! Counting lets a request be refused, or its memory be reserved, before one
//! byte becomes eight. Only `nums` and `played` are decoded here; every other
//! field goes to prost. What is accepted, and what comes out, is exactly as
//! with prost alone: `conformance` holds it to that.

#[cfg(any(test, fuzzing))]
pub mod conformance;
mod varint;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};

use super::{Checkpoint, Error, proto};
use crate::{game, native::heap};

const NUMS: u32 = 1;
const PLAYED: u32 = 2;
const GAMES: u32 = 1;

/// The fewest bytes between two checkpoints. They are not spaced by fields,
/// since each number of an unpacked array is one.
const STRIDE: usize = 1 << 10;
/// How many bytes of one field are counted at a time.
const COUNT_STRIDE: usize = 256 << 10;

/// A message with `nums` as field 1 and, as a rule, `played` as field 2.
pub(super) trait GameMessage: Message + Default + 'static {
    const HAS_PLAYED: bool = true;

    fn with_arrays(self, nums: Vec<i64>, played: Vec<i32>) -> Self;
}

macro_rules! game_messages {
    ($($name:ident),*) => {$(
        impl GameMessage for proto::$name {
            fn with_arrays(mut self, nums: Vec<i64>, played: Vec<i32>) -> Self {
                (self.nums, self.played) = (nums, played);
                self
            }
        }
    )*};
}
game_messages!(PredictRequest, Game, TraceRequest, ReviewRequest);

impl GameMessage for proto::ExplainRequest {
    const HAS_PLAYED: bool = false;

    fn with_arrays(self, nums: Vec<i64>, _: Vec<i32>) -> Self {
        Self { nums }
    }
}

/// The lengths of `nums` and `played`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub(super) numbers: usize,
    pub(super) moves: usize,
}

impl Size {
    pub(super) fn check_moves(self) -> Result<(), Error> {
        Ok(game::Error::check_moves(self.moves, self.numbers)?)
    }
}

/// A part of a message. The two halves can be read side by side.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole,
    FirstHalf,
    SecondHalf,
}

/// A message whose arrays have been counted, but not decoded.
pub(super) struct Scanned<M> {
    bytes: Bytes,
    /// The message without its arrays.
    pub(super) options: M,
    pub(super) size: Size,
}

impl<M: GameMessage> Scanned<M> {
    pub(super) fn new(bytes: Bytes, checkpoint: Checkpoint) -> Result<Self, Error> {
        let mut size = Size::default();
        let options = each_run(&bytes, checkpoint, |field, run| {
            let count = match field {
                NUMS => &mut size.numbers,
                _ => &mut size.moves,
            };
            each_part(run, checkpoint, |run| {
                let part;
                (part, *run) = run.split_at(run.len().min(COUNT_STRIDE));
                *count += varint::count(part);
                Ok(())
            })
        })?;
        Ok(Self {
            bytes,
            options,
            size,
        })
    }

    /// Hands over the arrays in order, a cache-sized chunk at a time.
    pub(super) fn read(
        &self,
        part: Part,
        checkpoint: Checkpoint,
        mut nums: impl FnMut(&[i64]),
        mut played: impl FnMut(&[i64]),
    ) -> Result<(), Error> {
        let mut decoder = varint::Decoder::default();
        let middle = self.bytes[self.bytes.len() / 2..].as_ptr().addr();
        each_run::<M>(&self.bytes, checkpoint, |field, run| {
            let halves = || varint::split(run, middle.saturating_sub(run.as_ptr().addr()));
            let run = match part {
                Part::Whole => run,
                Part::FirstHalf => halves().0,
                Part::SecondHalf => halves().1,
            };
            each_part(run, checkpoint, |run| {
                match field {
                    NUMS => nums(decoder.chunk(run, true)?),
                    _ => played(decoder.chunk(run, false)?),
                }
                Ok(())
            })
        })?;
        Ok(())
    }

    /// The whole message. Surplus moves are an error, and are not expanded.
    pub(super) fn decode(self, checkpoint: Checkpoint) -> Result<M, Error> {
        if let Err(error) = self.size.check_moves() {
            // Malformed bytes fail a whole batch, so they must still be found.
            self.read(Part::Whole, checkpoint, |_| {}, |_| {})?;
            return Err(error);
        }
        let mut nums = heap::buffer(self.size.numbers);
        let mut played = heap::buffer(self.size.moves);
        self.read(
            Part::Whole,
            checkpoint,
            |chunk| nums.extend_from_slice(chunk),
            |chunk| played.extend(chunk.iter().map(|&value| value as i32)),
        )?;
        Ok(self.options.with_arrays(nums, played))
    }
}

/// Visits each run of varints in `nums` and `played`, packed or not, and
/// returns the other fields.
fn each_run<M: GameMessage>(
    bytes: &[u8],
    checkpoint: Checkpoint,
    mut visit: impl FnMut(u32, &[u8]) -> Result<(), Error>,
) -> Result<M, Error> {
    let mut options = M::default();
    each_field(bytes, checkpoint, |field, wire_type, rest| {
        let is_array = field == NUMS || (field == PLAYED && M::HAS_PLAYED);
        match wire_type {
            WireType::LengthDelimited if is_array => visit(field, delimited(rest)?),
            WireType::Varint if is_array => {
                let start = *rest;
                encoding::decode_varint(rest)?;
                visit(field, &start[..start.len() - rest.len()])
            }
            // An array of any other wire type is an error here, so it stays empty.
            _ => Ok(options.merge_field(field, wire_type, rest, DecodeContext::default())?),
        }
    })?;
    Ok(options)
}

/// Visits each game of a `BatchPredictRequest`.
pub(super) fn each_game(
    bytes: &Bytes,
    checkpoint: Checkpoint,
    mut visit: impl FnMut(Scanned<proto::Game>) -> Result<(), Error>,
) -> Result<(), Error> {
    each_field(bytes, checkpoint, |field, wire_type, rest| {
        let context = DecodeContext::default();
        if field != GAMES {
            return Ok(encoding::skip_field(wire_type, field, rest, context)?);
        }
        // Skimming the game as an empty message applies prost's limit on nesting.
        encoding::message::merge(wire_type, &mut (), &mut &**rest, context)?;
        visit(Scanned::new(bytes.slice_ref(delimited(rest)?), checkpoint)?)
    })
}

/// `visit` gets the bytes after each key, and must advance past the value.
fn each_field<'a>(
    bytes: &'a [u8],
    checkpoint: Checkpoint,
    mut visit: impl FnMut(u32, WireType, &mut &'a [u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    each_part(bytes, checkpoint, |rest| {
        let (field, wire_type) = encoding::decode_key(rest)?;
        visit(field, wire_type, rest)
    })
}

/// Lets `take` advance through `rest`, a part at a time, with checkpoints between.
fn each_part<'a>(
    mut rest: &'a [u8],
    checkpoint: Checkpoint,
    mut take: impl FnMut(&mut &'a [u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut unchecked = rest.len();
    while !rest.is_empty() {
        take(&mut rest)?;
        if unchecked - rest.len() >= STRIDE {
            checkpoint()?;
            unchecked = rest.len();
        }
    }
    Ok(())
}

fn delimited<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let len = prost::decode_length_delimiter(&mut *rest)?;
    let value = rest.split_off(..len);
    value.ok_or_else(|| Error::malformed(format!("a field of {len} bytes overruns the message")))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    /// How many checkpoints counting passes, and how many decoding does.
    fn checkpoints(bytes: Vec<u8>) -> (usize, usize) {
        let calls = AtomicUsize::new(0);
        let checkpoint = || {
            calls.fetch_add(1, Relaxed);
            Ok(())
        };
        let scanned = Scanned::<proto::ExplainRequest>::new(bytes.into(), &checkpoint).unwrap();
        let counting = calls.swap(0, Relaxed);
        scanned.decode(&checkpoint).unwrap();
        (counting, calls.into_inner())
    }

    #[test]
    fn checkpoints_follow_the_bytes_and_not_the_fields() {
        assert_eq!(checkpoints([8, 0].repeat(5 * STRIDE)), (10, 10));
        let nums = vec![0; 4 * COUNT_STRIDE];
        let (counting, decoding) = checkpoints(proto::ExplainRequest { nums }.encode_to_vec());
        assert!(
            counting >= 4 && decoding >= 4 * COUNT_STRIDE / 2048,
            "{counting}, {decoding}"
        );
    }

    #[test]
    fn counting_can_stop_within_one_field() {
        let nums = vec![1 << 20; COUNT_STRIDE];
        let bytes = Bytes::from(proto::ExplainRequest { nums }.encode_to_vec());
        let count = |checkpoint: Checkpoint| {
            Scanned::<proto::ExplainRequest>::new(bytes.clone(), checkpoint)
                .map(|scanned| scanned.size.numbers)
        };
        assert_eq!(count(&|| Ok(())), Ok(COUNT_STRIDE));
        assert_eq!(count(&|| Err(Error::Cancelled)), Err(Error::Cancelled));
    }
}
