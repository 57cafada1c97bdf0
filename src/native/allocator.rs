//! The system's allocator, with a say in what happens when it fails. Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};

/// Its function is told how many bytes were refused, and must not unwind. If it returns, they are asked for once more.
pub struct Allocator(pub(crate) fn(usize));

impl Allocator {
    #[inline]
    fn ask(&self, size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
        let block = allocate();
        if !block.is_null() {
            return block;
        }
        self.0(size);
        allocate()
    }
}

// SAFETY: each call goes to `System` as it came, and so does each result. A call that fails changes nothing.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        self.ask(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: likewise.
        self.ask(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: likewise.
        self.ask(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: likewise.
        unsafe { System.dealloc(block, layout) }
    }
}
