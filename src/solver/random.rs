//! The random numbers behind opponents and puzzles: SplitMix64.
//!
//! Their answers are promised for every release and platform, so this stream must never change.

const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

pub(super) struct Random(u64);

impl Random {
    /// The stream of `seed`, after `skipped` draws.
    pub(super) fn new(seed: u64, skipped: u64) -> Self {
        // Mixed, so that no simple series of seeds gives shifted copies of one stream.
        Self(mix(seed).wrapping_add(skipped.wrapping_mul(STEP)))
    }

    /// From 0 to `most`, which must be below 2^80.
    pub(super) fn draw(&mut self, most: u128) -> u128 {
        self.0 = self.0.wrapping_add(STEP);
        (u128::from(mix(self.0) >> 16) * (most + 1)) >> 48
    }
}

fn mix(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
