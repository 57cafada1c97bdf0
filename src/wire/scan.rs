//! Reads requests in two passes: first count, then decode.
//!
//! Counting lets a request be refused, or its memory be reserved, before one
//! byte becomes eight. Only repeated fields are read here; every other field
//! goes to prost. What is accepted, and what comes out, is exactly as with
//! prost alone: `conformance` holds it to that.

use std::fmt::Debug;

use bytes::Bytes;
use prost::Message;

use super::fields::{each_field, each_part};
use super::{ListedGame, varint};
use crate::api::{Checkpoint, Error, proto};
use crate::{game, native::heap};

pub(crate) const MAX_GAMES: usize = 10_000;
/// How many bytes of one field are counted at a time.
const COUNT_STRIDE: usize = 256 << 10;

/// A message that can be counted before it is decoded.
pub(crate) trait Scan: Message + Clone + Default + PartialEq + Debug + 'static {
    /// Every repeated field, by its number. A test holds this to the `.proto`.
    const REPEATED: &'static [(u32, Repeated<Self>)];
}

/// What a repeated field of `M` holds. An array also tells where in `M` it is decoded to.
pub(crate) enum Repeated<M> {
    /// An array of `sint64`.
    Numbers(fn(&mut M) -> &mut Vec<i64>),
    /// An array of `Side`.
    Sides(fn(&mut M) -> &mut Vec<i32>),
    /// `bytes` that hold 64-bit integers. They are among the options, and are not copied.
    RawNumbers(fn(&mut M) -> &mut Bytes),
    /// Strings, which [`Scanned::each_decimal`] hands out.
    Decimals,
    /// `Game` messages, which [`Scanned::games`] hands out.
    Games,
}

impl Scan for proto::Game {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|game| &mut game.nums)),
        (2, Repeated::Sides(|game| &mut game.played)),
    ];
}

/// The counts of a message, those of its games included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub(crate) numbers: usize,
    pub(crate) raw_numbers: usize,
    pub(crate) decimals: usize,
    pub(crate) moves: usize,
    pub(crate) games: usize,
    /// The most numbers in one of the games.
    pub(crate) largest_game: usize,
}

impl Size {
    pub(crate) fn all_numbers(self) -> usize {
        self.numbers + self.raw_numbers + self.decimals
    }

    pub(crate) fn check_moves(self) -> Result<(), Error> {
        Ok(game::Error::check_moves(self.moves, self.all_numbers())?)
    }

    #[inline]
    fn add_game(&mut self, game: Self) -> Result<(), Error> {
        self.games += 1;
        self.numbers += game.numbers;
        self.largest_game = self.largest_game.max(game.numbers);
        // A game with too many moves fails without being expanded.
        self.moves += game.moves.min(game.numbers);
        Error::check_size(self.games, "or more games", MAX_GAMES)
    }
}

/// A part of a message. The two halves can be read side by side.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Whole,
    FirstHalf,
    SecondHalf,
}

/// A message whose repeated fields have been counted, but not decoded.
#[derive(Clone)]
pub(crate) struct Scanned<M> {
    bytes: Bytes,
    /// The message without its repeated fields.
    pub(crate) options: M,
    pub(crate) size: Size,
}

impl<M: Scan> Scanned<M> {
    pub(crate) fn new(bytes: Bytes, checkpoint: Checkpoint) -> Result<Self, Error> {
        let (mut size, mut raw) = (Size::default(), None);
        let mut options = each_value(
            &bytes,
            checkpoint,
            #[inline(always)]
            |field, value| {
                match field {
                    Repeated::Numbers(_) => count(value, &mut size.numbers, checkpoint)?,
                    Repeated::Sides(_) => count(value, &mut size.moves, checkpoint)?,
                    // As of any field that is not a list, the last value counts.
                    Repeated::RawNumbers(place) => raw = Some((*place, bytes.slice_ref(value))),
                    Repeated::Decimals => size.decimals += 1,
                    Repeated::Games => {
                        size.add_game(ListedGame::new(&bytes, value).size(checkpoint)?)?
                    }
                }
                Ok(())
            },
        )?;
        if let Some((place, raw)) = raw {
            size.raw_numbers = raw.len() / size_of::<i64>();
            *place(&mut options) = raw;
        }
        Ok(Self {
            bytes,
            options,
            size,
        })
    }

    /// The size of the encoded message.
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Hands over each array's values in order, a cache-sized chunk at a time.
    pub(crate) fn read(
        &self,
        part: Part,
        checkpoint: Checkpoint,
        mut visit: impl FnMut(&Repeated<M>, &[i64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut decoder = varint::Decoder::default();
        let middle = self.bytes[self.bytes.len() / 2..].as_ptr().addr();
        each_value(&self.bytes, checkpoint, |field, run| {
            let zigzag = match field {
                Repeated::Numbers(_) => true,
                Repeated::Sides(_) => false,
                _ => return Ok(()),
            };
            let halves = || varint::split(run, middle.saturating_sub(run.as_ptr().addr()));
            let run = match part {
                Part::Whole => run,
                Part::FirstHalf => halves().0,
                Part::SecondHalf => halves().1,
            };
            each_part(run, checkpoint, |run| {
                visit(field, decoder.chunk(run, zigzag)?)
            })
        })?;
        Ok(())
    }

    /// The message with its arrays. Surplus moves are an error, and are not expanded.
    pub(crate) fn decode(self, checkpoint: Checkpoint) -> Result<M, Error> {
        if let Err(error) = self.size.check_moves() {
            // Malformed bytes fail a whole batch, so they must still be found.
            self.read(Part::Whole, checkpoint, |_, _| Ok(()))?;
            return Err(error);
        }
        self.expand(checkpoint)
    }

    pub(super) fn expand(mut self, checkpoint: Checkpoint) -> Result<M, Error> {
        let mut message = std::mem::take(&mut self.options);
        for (_, field) in M::REPEATED {
            match field {
                Repeated::Numbers(array) => *array(&mut message) = heap::buffer(self.size.numbers),
                Repeated::Sides(array) => *array(&mut message) = heap::buffer(self.size.moves),
                _ => {}
            }
        }
        self.read(Part::Whole, checkpoint, |field, chunk| {
            match field {
                Repeated::Numbers(array) => array(&mut message).extend_from_slice(chunk),
                Repeated::Sides(array) => {
                    array(&mut message).extend(chunk.iter().map(|&value| value as i32));
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(message)
    }

    /// Visits the text of each, which is UTF-8.
    pub(crate) fn each_decimal(
        &self,
        checkpoint: Checkpoint,
        mut visit: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        each_value::<M>(
            &self.bytes,
            checkpoint,
            #[inline(always)]
            |field, value| match field {
                Repeated::Decimals => visit(value),
                _ => Ok(()),
            },
        )?;
        Ok(())
    }

    /// The message's games, which are not decoded.
    pub(crate) fn games(&self, checkpoint: Checkpoint) -> Result<Vec<ListedGame<'_>>, Error> {
        let mut games = Vec::with_capacity(self.size.games);
        each_value::<M>(
            &self.bytes,
            checkpoint,
            #[inline(always)]
            |field, value| {
                if let Repeated::Games = field {
                    games.push(ListedGame::new(&self.bytes, value));
                }
                Ok(())
            },
        )?;
        Ok(games)
    }

    /// The same, each counted.
    pub(crate) fn scan_games(
        &self,
        checkpoint: Checkpoint,
    ) -> Result<Vec<Scanned<proto::Game>>, Error> {
        let games = self.games(checkpoint)?;
        let mut scanned = Vec::with_capacity(games.len());
        for game in games {
            checkpoint()?;
            scanned.push(game.scan(checkpoint)?);
        }
        Ok(scanned)
    }
}

/// Adds the count of the varints in `run` to `total`.
fn count(run: &[u8], total: &mut usize, checkpoint: Checkpoint) -> Result<(), Error> {
    each_part(run, checkpoint, |run| {
        let part;
        (part, *run) = run.split_at(run.len().min(COUNT_STRIDE));
        *total += varint::count(part);
        Ok(())
    })
}

/// Visits the bytes of each value of a repeated field, and returns the other
/// fields. For an array, a value is a run of varints, packed or not.
fn each_value<'a, M: Scan>(
    bytes: &'a [u8],
    checkpoint: Checkpoint,
    mut visit: impl FnMut(&Repeated<M>, &'a [u8]) -> Result<(), Error>,
) -> Result<M, Error> {
    let mut options = M::default();
    each_field(bytes, checkpoint, |mut field| {
        let repeated = M::REPEATED.iter().find(|named| named.0 == field.number);
        match repeated.map(|(_, repeated)| repeated) {
            Some(array @ (Repeated::Numbers(_) | Repeated::Sides(_))) if field.has_varints() => {
                visit(array, field.varints()?)
            }
            Some(raw @ Repeated::RawNumbers(_)) if field.is_delimited() => {
                visit(raw, field.delimited()?)
            }
            Some(decimals @ Repeated::Decimals) if field.is_delimited() => field.strings(
                #[inline(always)]
                |text| visit(decimals, text),
            ),
            Some(games @ Repeated::Games) => field.messages(
                #[inline(always)]
                |game| visit(games, game),
            ),
            // A repeated field of any other wire type is an error here, so it stays empty.
            _ => field.merge_into(&mut options),
        }
    })?;
    Ok(options)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;
    use crate::wire::fields::STRIDE;

    /// How many checkpoints counting passes, and how many decoding does.
    fn checkpoints(bytes: Vec<u8>) -> (usize, usize) {
        let calls = AtomicUsize::new(0);
        let checkpoint = || {
            calls.fetch_add(1, Relaxed);
            Ok(())
        };
        let scanned = Scanned::<proto::Game>::new(bytes.into(), &checkpoint).unwrap();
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
            Scanned::<proto::Game>::new(bytes.clone(), checkpoint)
                .map(|scanned| scanned.size.numbers)
        };
        assert_eq!(count(&|| Ok(())), Ok(COUNT_STRIDE));
        assert_eq!(count(&|| Err(Error::Cancelled)), Err(Error::Cancelled));
    }
}
