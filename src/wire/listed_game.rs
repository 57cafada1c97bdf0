//! One of the `games` of a request. Most are a short array and nothing else, and those are
//! read here directly, since scanning one would take longer than solving it.

use bytes::Bytes;

use super::{Scanned, Size, varint};
use crate::api::{Checkpoint, Error, proto};

/// The key of `nums`, when it is packed.
const PACKED_NUMS: u8 = 1 << 3 | 2;

#[derive(Clone, Copy)]
pub(crate) struct ListedGame<'a> {
    request: &'a Bytes,
    /// A part of `request`.
    bytes: &'a [u8],
}

impl<'a> ListedGame<'a> {
    pub(super) fn new(request: &'a Bytes, bytes: &'a [u8]) -> Self {
        Self { request, bytes }
    }

    pub(crate) fn scan(self, checkpoint: Checkpoint) -> Result<Scanned<proto::Game>, Error> {
        Scanned::new(self.request.slice_ref(self.bytes), checkpoint)
    }

    #[inline]
    pub(super) fn size(self, checkpoint: Checkpoint) -> Result<Size, Error> {
        Ok(match self.short_run() {
            Some(run) => Size {
                numbers: varint::count(run),
                ..Size::default()
            },
            None => self.scan(checkpoint)?.size,
        })
    }

    /// The numbers, if the game is a valid array that fits into `room`, and nothing else.
    /// A varint of ten bytes may be invalid, and is left to [`scan`](Self::scan).
    #[inline]
    pub(crate) fn short_array(self, room: &mut [i64]) -> Option<&[i64]> {
        let (mut len, mut raw, mut shift) = (0, 0, 0);
        for &byte in self.short_run()? {
            raw |= u64::from(byte & 0x7f) << shift;
            shift += 7;
            if byte < 0x80 {
                *room.get_mut(len)? = varint::unzigzag(raw);
                (len, raw, shift) = (len + 1, 0, 0);
            } else if shift == 63 {
                return None;
            }
        }
        (shift == 0).then_some(&room[..len])
    }

    /// The varints of a game whose only field is packed numbers, with a length of one or two bytes.
    #[inline]
    fn short_run(self) -> Option<&'a [u8]> {
        let (len, run) = match *self.bytes {
            [PACKED_NUMS, len @ ..0x80, ref run @ ..] => (usize::from(len), run),
            [PACKED_NUMS, low, high @ ..0x80, ref run @ ..] => {
                (usize::from(high) << 7 | usize::from(low & 0x7f), run)
            }
            _ => return None,
        };
        (len == run.len()).then_some(run)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::api::GO_ON;

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn a_short_array_is_what_prost_decodes(
            nums in vec((any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift), 0..40),
            played in vec(1..=2, 0..2),
            damage in vec((0..64usize, any::<u8>()), 0..2),
        ) {
            let is_short = (1..=32).contains(&nums.len())
                && nums.iter().all(|it: &i64| it.unsigned_abs() < 1 << 62)
                && played.is_empty();
            let mut bytes = proto::Game { nums, played }.encode_to_vec();
            for &(at, byte) in &damage {
                bytes.get_mut(at).into_iter().for_each(|it| *it = byte);
            }
            let (bytes, mut room) = (Bytes::from(bytes), [0; 32]);
            let game = ListedGame::new(&bytes, &bytes);
            let numbers = |size: Size| size.numbers;
            prop_assert_eq!(game.size(GO_ON).map(numbers), game.scan(GO_ON).map(|it| numbers(it.size)));
            match game.short_array(&mut room) {
                Some(nums) => {
                    let read = proto::Game { nums: nums.to_vec(), played: Vec::new() };
                    prop_assert_eq!(proto::Game::decode(bytes), Ok(read));
                }
                None => prop_assert!(!is_short || !damage.is_empty()),
            }
        }
    }
}
