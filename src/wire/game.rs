//! Encodes a game for a request, from slices. The bytes are prost's, and no branch depends on a small number.

use std::collections::TryReserveError;

use prost::length_delimiter_len;

use super::{fields, varint};
use crate::native::vectorized;

/// More than a game's keys and lengths take, and a word that is written past its end.
const SPARE_BYTES: usize = 48;

/// A listed game of so many numbers mostly takes under 128 bytes.
const SHORT_GAME: usize = 24;

/// Appends `nums` and `played`, as the first two fields of a request for one game.
/// Each of `played` must be a `Side`.
pub fn write_game(nums: &[i64], played: &[i32], out: &mut Vec<u8>) -> Result<(), TryReserveError> {
    vectorized(
        #[inline(always)]
        || write(None, nums, played, out),
    )
}

/// Appends the same as one of the `games` of a request for many.
pub fn write_listed_game(
    nums: &[i64],
    played: &[i32],
    out: &mut Vec<u8>,
) -> Result<(), TryReserveError> {
    vectorized(
        #[inline(always)]
        || write(Some(1), nums, played, out),
    )
}

#[inline(always)]
fn write(
    field: Option<u32>,
    nums: &[i64],
    played: &[i32],
    out: &mut Vec<u8>,
) -> Result<(), TryReserveError> {
    if let (Some(field), 1..=SHORT_GAME, []) = (field, nums.len(), played) {
        // If both lengths take one byte, they can be filled in afterwards.
        out.try_reserve(SHORT_GAME * varint::MAX_BYTES + SPARE_BYTES)?;
        let start = out.len();
        out.extend([(field << 3 | 2) as u8, 0, 1 << 3 | 2, 0]);
        varint::put_run(nums, SHORT_GAME * varint::MAX_BYTES, out);
        if let len @ ..0x80 = out.len() - start - 2 {
            (out[start + 1], out[start + 3]) = (len as u8, len as u8 - 2);
            return Ok(());
        }
        out.truncate(start);
    }
    let nums_len = nums.iter().map(|&it| varint::len(varint::zigzag(it))).sum();
    out.try_reserve(nums_len + played.len() + SPARE_BYTES)?;
    if let Some(field) = field {
        let packed = |len| usize::from(len > 0) * (1 + length_delimiter_len(len) + len);
        fields::put_length(field, packed(nums_len) + packed(played.len()), out);
    }
    if !nums.is_empty() {
        fields::put_length(1, nums_len, out);
        varint::put_run(nums, nums_len, out);
    }
    if !played.is_empty() {
        fields::put_length(2, played.len(), out);
        out.extend(played.iter().map(|&side| side as u8));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use prost::Message;

    use super::*;
    use crate::api::proto;

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn the_bytes_are_those_of_prost(
            nums in vec((any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift), 0..40),
            played in vec(1..=2, 0..3),
        ) {
            let mut out = Vec::new();
            write_game(&nums, &played, &mut out).unwrap();
            write_listed_game(&nums, &played, &mut out).unwrap();
            let game = proto::Game { nums, played };
            let alone = game.encode_to_vec();
            let listed = proto::BatchPredictRequest { games: vec![game] }.encode_to_vec();
            prop_assert_eq!(out, [alone, listed].concat());
        }
    }
}
