//! Counts and decodes runs of varints.

use prost::{DecodeError, encoding};

/// The most values in one chunk.
const CHUNK: usize = 2048;

/// How many varints end in `run`.
pub(super) fn count(run: &[u8]) -> usize {
    run.iter().filter(|&&byte| byte < 0x80).count()
}

/// Decodes a chunk at a time, into a buffer that it reuses.
#[derive(Default)]
pub(super) struct Decoder {
    values: Vec<i64>,
}

impl Decoder {
    /// Takes `sint64` values off the front of `run`.
    pub(super) fn zigzag(&mut self, run: &mut &[u8]) -> Result<&[i64], DecodeError> {
        self.chunk(run, |raw| {
            (raw >> 1).cast_signed() ^ -(raw & 1).cast_signed()
        })
    }

    /// Takes `int64` values off the front of `run`.
    pub(super) fn plain(&mut self, run: &mut &[u8]) -> Result<&[i64], DecodeError> {
        self.chunk(run, u64::cast_signed)
    }

    fn chunk(
        &mut self,
        run: &mut &[u8],
        convert: impl Fn(u64) -> i64,
    ) -> Result<&[i64], DecodeError> {
        self.values.clear();
        while !run.is_empty() && self.values.len() < CHUNK {
            self.values.push(convert(encoding::decode_varint(run)?));
        }
        Ok(&self.values)
    }
}
