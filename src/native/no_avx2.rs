//! Stands in for `avx2.rs` on other processors.

/// Has no values here, so only the portable paths run.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Avx2 {}

impl Avx2 {
    pub(crate) fn detect() -> Option<Self> {
        None
    }
    pub(super) fn run<T>(self, _: impl FnOnce() -> T) -> T {
        match self {}
    }
    pub(crate) fn boundaries(self, _: &[impl super::Word], _: u32, _: i64, _: &mut [i64]) -> usize {
        match self {}
    }
    #[cfg(feature = "_embed")]
    pub(crate) fn decimal(self, _: u64, _: u32) -> ([u8; 16], usize) {
        match self {}
    }
    pub(crate) fn rises(self, _: &[i64; 66]) -> u64 {
        match self {}
    }
    pub(crate) fn sums_above(self, _: &[i64; 9], _: i64) -> u8 {
        match self {}
    }
    pub(crate) fn compact(self, _: &mut [i64], _: usize, _: usize, _: u64) -> usize {
        match self {}
    }
    pub(crate) fn prefetch(self, _: *const i64) {}
    #[cfg(feature = "_embed")]
    pub(crate) fn high_bits(self, _: &[u8; 64]) -> u64 {
        match self {}
    }
    #[cfg(feature = "_embed")]
    pub(crate) fn gather(self, _: &[u8; 72], _: u64, _: &mut [i64; 64]) {}
    #[cfg(feature = "_embed")]
    pub(crate) fn unpack_varints(self, _: &mut [[i64; 4]], _: bool) -> bool {
        match self {}
    }
}

/// CI looks for this test's name, which shows that this file was built.
#[test]
fn only_portable_paths_run() {
    assert!(crate::native::Avx2::detect().is_none());
}
