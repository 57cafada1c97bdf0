//! The scheduling of large work.

use std::{io, panic, thread};

/// Runs `work` on a thread that gives way to others, such as those that answer
/// small calls. The thread is a new one, because a priority cannot be raised
/// again. Only Linux has a priority for each thread.
pub(crate) fn in_background<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<T> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().spawn_scoped(scope, || {
            #[cfg(target_os = "linux")]
            // SAFETY: `setpriority` takes no pointers. With 0 it affects the calling thread alone.
            unsafe {
                libc::setpriority(libc::PRIO_PROCESS, 0, 10)
            };
            work()
        })?;
        Ok(thread
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
