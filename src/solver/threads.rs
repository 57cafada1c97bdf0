//! Shares work with a second thread.

use std::{panic, thread};

/// Runs both at once, or in turn if the system grants no thread.
pub(crate) fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> A,
    mut second: impl FnMut() -> B + Send,
) -> (A, B) {
    let (a, joined) = thread::scope(|scope| {
        let helper = thread::Builder::new().spawn_scoped(scope, &mut second);
        (first(), helper.map(|helper| helper.join()))
    });
    match joined {
        Ok(b) => (a, b.unwrap_or_else(|cause| panic::resume_unwind(cause))),
        Err(_) => (a, second()),
    }
}
