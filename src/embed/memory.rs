//! Keeps a lack of memory from ending the process, as an allocation that fails in Rust would.
//!
//! Large allocations are asked for beforehand. Small ones fall back on a spare block, and no step
//! of work starts unless that block is held.

use std::hint::black_box;
use std::sync::{Mutex, PoisonError};

use crate::api::Error;
pub use crate::native::allocator::Allocator;

/// More than one step allocates without asking. It is never touched, so it takes only address space.
const SPARE_BYTES: usize = 32 << 20;
/// Less than this is taken without asking first.
const SMALL_BYTES: usize = 1 << 20;

static SPARE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The embedding library must make this its global allocator.
pub const ALLOCATOR: Allocator = Allocator(|bytes| {
    if bytes <= SPARE_BYTES
        && let Ok(mut spare) = SPARE.try_lock()
    {
        *spare = Vec::new();
    }
});

/// Whether a step may start that allocates `bytes`, and a little more.
pub fn has_room(bytes: usize) -> bool {
    let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
    // Under the lock, neither request can be met from the spare block.
    let mut probe = Vec::<u8>::new();
    spare.try_reserve_exact(SPARE_BYTES).is_ok()
        && (bytes < SMALL_BYTES || black_box(&mut probe).try_reserve_exact(bytes).is_ok())
}

pub(super) fn check(bytes: usize) -> Result<(), Error> {
    has_room(bytes).then_some(()).ok_or(Error::OutOfMemory)
}
