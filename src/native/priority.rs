//! The scheduling of compute threads.

/// Lets threads that wake up, such as those that answer small calls, run
/// before this one and any that it starts. Only Linux has a priority for each thread.
pub(crate) fn yield_to_others() {
    #[cfg(target_os = "linux")]
    // SAFETY: `setpriority` takes no pointers. With 0 it affects the calling thread alone.
    unsafe {
        libc::setpriority(libc::PRIO_PROCESS, 0, 10)
    };
}
