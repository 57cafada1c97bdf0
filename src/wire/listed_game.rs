//! The `games` of a request. Most are a short array and nothing else, and those are
//! read here directly, since scanning one would take longer than solving it.

use bytes::Bytes;

use super::{Scanned, Size, varint};
use crate::api::{Checkpoint, Error, proto};
use crate::solver::MAX_LENGTH;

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

    #[inline(always)]
    pub(super) fn size(self, checkpoint: Checkpoint) -> Result<Size, Error> {
        Ok(match self.short_run() {
            Some((_, numbers)) => Size {
                numbers,
                ..Size::default()
            },
            None => self.scan(checkpoint)?.size,
        })
    }

    /// The varints of a game whose only field is packed numbers, with a length of one or two bytes. And their count.
    #[inline(always)]
    fn short_run(self) -> Option<(&'a [u8], usize)> {
        let (len, run) = match *self.bytes {
            [PACKED_NUMS, len @ ..0x80, ref run @ ..] => (usize::from(len), run),
            [PACKED_NUMS, low, high @ ..0x80, ref run @ ..] => {
                (usize::from(high) << 7 | usize::from(low & 0x7f), run)
            }
            _ => return None,
        };
        let onward = &self.request[run.as_ptr().addr() - self.request.as_ptr().addr()..];
        (len == run.len()).then(|| (run, varint::count_first(onward, len)))
    }
}

/// Decodes the numbers of many small games in one go.
#[derive(Default)]
pub(crate) struct SmallGames {
    runs: Vec<u8>,
    decoder: varint::Decoder,
    nums: Vec<i64>,
    /// Where each game begins in `nums`, and where the last one ends.
    offsets: Vec<usize>,
}

impl SmallGames {
    /// The most that a game takes, with room for growth.
    pub(crate) const GAME_BYTES: usize = 2 * MAX_LENGTH * (varint::MAX_BYTES + size_of::<i64>());

    pub(crate) fn decode(&mut self, games: &[ListedGame]) {
        self.runs.clear();
        self.nums.clear();
        self.offsets.clear();
        self.offsets.push(0);
        let mut end = 0;
        for game in games {
            if let Some((run @ [.., ..0x80], count @ ..=MAX_LENGTH)) = game.short_run()
                && run.len() <= varint::MAX_BYTES * count
            {
                self.runs.extend_from_slice(run);
                end += count;
            }
            self.offsets.push(end);
        }
        let mut rest = &self.runs[..];
        while !rest.is_empty() {
            let Ok(nums) = self.decoder.chunk(&mut rest, true) else {
                self.offsets.fill(0);
                break;
            };
            self.nums.extend_from_slice(nums);
        }
    }

    /// A game is empty here unless it is valid, small and without moves. [`ListedGame::scan`] reads any.
    #[inline(always)]
    pub(crate) fn game(&self, index: usize) -> &[i64] {
        &self.nums[self.offsets[index]..self.offsets[index + 1]]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::api::GO_ON;

    fn game() -> impl Strategy<Value = proto::Game> {
        let number = (any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift);
        let nums = prop_oneof![vec(number, 0..40), vec(-999..=999i64, 0..40)];
        (nums, vec(1..=2, 0..2)).prop_map(|(nums, played)| proto::Game { nums, played })
    }

    proptest! {
        #![proptest_config(crate::seeded(2_000))]

        #[test]
        fn small_games_are_what_prost_decodes(
            games in vec(game(), 0..8),
            damage in vec((0..400usize, any::<u8>()), 0..2),
        ) {
            let mut bytes = Vec::from_iter(games.iter().flat_map(Message::encode_to_vec));
            for &(at, byte) in &damage {
                bytes.get_mut(at).into_iter().for_each(|it| *it = byte);
            }
            let (bytes, mut small) = (Bytes::from(bytes), SmallGames::default());
            let mut rest = &bytes[..];
            let parts = games.iter().map(|it| rest.split_off(..it.encoded_len()).unwrap());
            let listed = Vec::from_iter(parts.map(|it| ListedGame::new(&bytes, it)));
            small.decode(&listed);
            for (index, (listed, game)) in listed.iter().zip(&games).enumerate() {
                let nums = small.game(index);
                let numbers = |size: Size| size.numbers;
                prop_assert_eq!(listed.size(GO_ON).map(numbers), listed.scan(GO_ON).map(|it| numbers(it.size)));
                if nums.is_empty() {
                    let is_small = (1..=MAX_LENGTH).contains(&game.nums.len()) && game.played.is_empty();
                    prop_assert!(!is_small || !damage.is_empty());
                } else {
                    let read = proto::Game { nums: nums.to_vec(), played: Vec::new() };
                    prop_assert_eq!(proto::Game::decode(listed.bytes), Ok(read));
                }
            }
        }
    }
}
