//! What depends on the processor or the operating system, and all of the crate's `unsafe`.
//! What is here for speed or memory has a portable fallback.

#![allow(unsafe_code)]

#[cfg(feature = "_embed")]
pub(crate) mod allocator;
#[cfg_attr(any(no_avx2, not(target_arch = "x86_64")), path = "no_avx2.rs")]
mod avx2;
pub(crate) mod heap;
mod word;

pub(crate) use {avx2::Avx2, word::Word};

/// Runs `work` compiled for the widest vectors at hand. It must be `#[inline(always)]`.
#[inline]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    match Avx2::detect() {
        Some(avx2) => avx2.run(work),
        None => work(),
    }
}
