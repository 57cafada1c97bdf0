//! Varints: their signed form, and the writing, counting and decoding of runs of them.

use prost::DecodeError;

use super::fields;
use crate::native::{Avx2, vectorized};

pub(super) const MAX_BYTES: usize = 10;
/// The most values in one chunk, which then stays in the first-level cache.
const CHUNK: usize = 2048;
/// 64 bytes in which varints may start, and room to read a word at each start.
const WINDOW: usize = 72;

/// What an `sint64` is written as.
#[inline(always)]
pub(super) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63).cast_unsigned()
}

#[inline(always)]
pub(super) fn unzigzag(raw: u64) -> i64 {
    (raw >> 1 ^ (raw & 1).wrapping_neg()).cast_signed()
}

/// How many bytes the varint of `value` takes.
#[inline(always)]
pub(super) fn len(value: u64) -> usize {
    ((value | 1).ilog2() as usize * 9 + 73) / 64
}

/// Gives each group of seven bits a byte of its own. `value` must be below 2^56.
#[inline(always)]
pub(super) fn spread(mut value: u64) -> u64 {
    // Groups of 28 bits move apart, then those of 14 and of 7.
    value += (value & 0x00ff_ffff_f000_0000) * 15;
    value += (value & 0x0fff_c000_0fff_c000) * 3;
    value + (value & 0x3f80_3f80_3f80_3f80)
}

/// Appends `nums` as `sint64`, which must take at most `run_len` bytes.
#[inline(always)]
pub(super) fn put_run(nums: &[i64], run_len: usize, out: &mut Vec<u8>) {
    const FLAGS: u64 = 0x8080_8080_8080_8080;
    let mut end = out.len();
    out.resize(end + run_len + size_of::<u64>(), 0);
    let room = &mut out[..];
    for mut value in nums.iter().map(|&number| zigzag(number)) {
        let mut put = |word: u64, len| {
            room[end..][..8].copy_from_slice(&word.to_le_bytes());
            end += len;
        };
        if value >> 56 > 0 {
            put(spread(value << 8 >> 8) | FLAGS, 8);
            value >>= 56;
        }
        put(
            spread(value) | FLAGS & ((1 << (8 * (len(value) - 1))) - 1),
            len(value),
        );
    }
    out.truncate(end);
}

/// How many varints end in `run`.
pub(super) fn count(run: &[u8]) -> usize {
    let ends = |bytes: &[u8]| bytes.iter().map(|byte| !byte >> 7).sum::<u8>();
    let (blocks, rest) = run.as_chunks::<128>();
    let in_blocks: usize = vectorized(
        #[inline(always)]
        || blocks.iter().map(|block| usize::from(ends(block))).sum(),
    );
    in_blocks + usize::from(ends(rest))
}

/// The same for the first `len` of `bytes`. Looking past a short run spares a loop of unforeseeable length.
#[inline(always)]
pub(super) fn count_first(bytes: &[u8], len: usize) -> usize {
    match bytes.first_chunk::<64>() {
        Some(window) if len <= window.len() => {
            let counted = &[[1; 64], [0; 64]].as_flattened()[64 - len..];
            let ends = (window.iter().zip(counted)).map(|(byte, counted)| !byte >> 7 & counted);
            ends.sum::<u8>().into()
        }
        _ => count(&bytes[..len]),
    }
}

/// Divides `run` at the first start of a varint from `at` on.
pub(super) fn split(run: &[u8], at: usize) -> (&[u8], &[u8]) {
    let start = (at..run.len()).find(|&at| at == 0 || run[at - 1] < 0x80);
    run.split_at(start.unwrap_or(run.len()))
}

/// Decodes a chunk at a time, into a buffer that it reuses.
#[derive(Default)]
pub(super) struct Decoder {
    values: Vec<i64>,
}

impl Decoder {
    /// Takes values off the front of `run`: `sint64` if `zigzag`, or else `int64`.
    pub(super) fn chunk(&mut self, run: &mut &[u8], zigzag: bool) -> Result<&[i64], DecodeError> {
        if run.len() >= 2 * WINDOW
            && let Some(avx2) = Avx2::detect()
            && let Some(count) = self.vector_chunk(run, zigzag, avx2)
        {
            return Ok(&self.values[..count]);
        }
        self.values.clear();
        self.values.reserve(run.len().min(CHUNK));
        while !run.is_empty() && self.values.len() < CHUNK {
            let raw = fields::varint(run)?;
            self.values.push(match zigzag {
                true => unzigzag(raw),
                false => raw.cast_signed(),
            });
        }
        Ok(&self.values)
    }

    /// Takes only varints of up to eight bytes, which cannot be invalid. If it
    /// meets another, it takes nothing and leaves the chunk to prost.
    fn vector_chunk(&mut self, run: &mut &[u8], zigzag: bool, avx2: Avx2) -> Option<usize> {
        self.values.resize(CHUNK.min(run.len()), 0);
        let words = &mut self.values[..];
        let (found, last_start) = vectorized(
            #[inline(always)]
            || gather(run, words, avx2),
        );
        // Where the last one ends is not known, so it waits for the next chunk.
        let count = found - 1;
        let (lanes, _) = words[..count.next_multiple_of(4)].as_chunks_mut();
        lanes.as_flattened_mut()[count..].fill(0);
        (count > 0 && avx2.unpack_varints(lanes, zigzag)).then(|| {
            *run = &run[last_start..];
            count
        })
    }
}

/// Copies the eight bytes at each varint's start into `words`. Returns how
/// many it found, and where the last one starts.
#[inline(always)]
fn gather(run: &[u8], words: &mut [i64], avx2: Avx2) -> (usize, usize) {
    let (mut offset, mut found, mut last_start, mut starts_first) = (0, 0, 0, 1);
    while let Some(window) = run[offset..].first_chunk::<WINDOW>()
        && let Some(out) = words[found..].first_chunk_mut::<64>()
    {
        let ends = !avx2.high_bits(window.first_chunk().expect("the window is longer"));
        let starts = ends << 1 | starts_first;
        let Some(last) = starts.checked_ilog2() else {
            break;
        };
        (last_start, starts_first) = (offset + last as usize, ends >> 63);
        found += starts.count_ones() as usize;
        offset += 64;
        avx2.gather(window, starts, out);
    }
    (found, last_start)
}
