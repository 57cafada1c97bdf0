//! Two requests to Linux about large buffers. `unsafe` is needed to call the C library.

/// Buffers of this size and more are large.
#[cfg(target_os = "linux")]
const LARGE: usize = 4 << 20;

/// Makes freed large buffers go back to the system at once. By default glibc
/// keeps those of up to 32 MiB, and the process would outgrow its budget.
/// Call it before other threads start.
pub(crate) fn return_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for parameter in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: `mallopt` takes no pointers, and both parameters accept any size.
        unsafe { libc::mallopt(parameter, LARGE as libc::c_int) };
    }
}

/// An empty `Vec` that is about to be filled. A large one asks for huge pages,
/// since faulting in small ones takes longer than filling them.
pub(crate) fn buffer<T>(capacity: usize) -> Vec<T> {
    let buffer = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    if capacity * size_of::<T>() >= LARGE {
        const HUGE_PAGE: usize = 2 << 20;
        let start = buffer.as_ptr().cast::<u8>();
        let skipped = start.align_offset(HUGE_PAGE);
        let len = (capacity * size_of::<T>() - skipped) / HUGE_PAGE * HUGE_PAGE;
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
