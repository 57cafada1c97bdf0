//! Requests to Linux and glibc about memory. `unsafe` is needed to call the C library.

#[cfg(target_os = "linux")]
const HUGE_PAGE: usize = 2 << 20;

/// One for each async thread, and three more, which the server's other threads share.
#[cfg(all(feature = "cli", unix))]
fn heaps() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from) + 3
}

/// What glibc maps for its heaps, however little they hold.
#[cfg(all(feature = "cli", unix))]
pub(crate) fn address_space() -> u64 {
    heaps() as u64 * (64 << 20)
}

/// Makes freed memory go back to the system: large buffers at once, and the rest within moments.
///
/// By default glibc keeps buffers of up to 32 MiB, in each of eight heaps a core, and
/// whatever lies below a small one that is still in use. The process would outgrow its budget.
/// Call this before other threads start.
#[cfg(feature = "cli")]
pub(crate) fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::{thread, time::Duration, time::Instant};

        for (parameter, value) in [
            (libc::M_MMAP_THRESHOLD, 256 << 10),
            (libc::M_TRIM_THRESHOLD, 1 << 20),
            (libc::M_ARENA_MAX, heaps()),
        ] {
            // SAFETY: `mallopt` takes no pointers, and these parameters accept any value.
            unsafe { libc::mallopt(parameter, value as libc::c_int) };
        }
        thread::spawn(|| {
            loop {
                let start = Instant::now();
                // SAFETY: `malloc_trim` takes no pointers, and any thread may call it.
                unsafe { libc::malloc_trim(0) };
                // It locks each heap in turn, so it must take only a small share of the time.
                let pause = 20 * start.elapsed();
                thread::sleep(pause.clamp(Duration::from_millis(200), Duration::from_secs(1)));
            }
        });
    }
}

/// An empty `Vec` that is about to be filled.
pub(crate) fn buffer<T>(capacity: usize) -> Vec<T> {
    with_huge_pages(Vec::with_capacity(capacity))
}

/// Integers that are about to be overwritten.
#[cfg(feature = "_embed")]
pub(crate) fn zeros<T: Clone + Default>(len: usize) -> Vec<T> {
    with_huge_pages(vec![T::default(); len])
}

/// Faulting in the small pages of a large buffer takes longer than filling them.
fn with_huge_pages<T>(buffer: Vec<T>) -> Vec<T> {
    #[cfg(target_os = "linux")]
    if let bytes @ HUGE_PAGE.. = buffer.capacity() * size_of::<T>() {
        let start = buffer.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let len = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range lies within the buffer, and this advice changes no contents.
        unsafe {
            libc::madvise(
                start.add(skipped).cast_mut().cast(),
                len,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    buffer
}
