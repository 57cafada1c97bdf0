//! The system's allocator, with a say in what happens when it fails. Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};

/// Its function is told how many bytes were refused. It must end the process, without unwinding.
pub struct Allocator(pub(crate) fn(usize) -> !);

impl Allocator {
    #[inline]
    fn check(&self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() { self.0(size) } else { block }
    }
}

// SAFETY: each call goes to `System` as it came, and so does each result.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        self.check(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: likewise.
        self.check(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: likewise.
        self.check(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(block, layout) }
    }
}
