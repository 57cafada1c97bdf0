//! Long work takes turns with the threads that answer small calls.
//!
//! A thread that wakes while every core is busy may have to wait for the end of
//! a time slice, which is milliseconds away. A lower priority does not prevent that.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

const TURN: Duration = Duration::from_micros(100);

thread_local! {
    static TURN_END: Cell<Instant> = Cell::new(Instant::now());
}

/// Lets any waiting thread have this core, if the caller's turn is over.
///
/// A busy neighbour keeps the core for a whole time slice, and would starve the
/// caller. So the next turn grows with the time away: by half of it, or two
/// callers on one core would drive each other's turns up.
pub(crate) fn give_way() {
    let start = Instant::now();
    if start >= TURN_END.get() {
        thread::yield_now();
        let back = Instant::now();
        TURN_END.set(back + TURN.max((back - start) / 2));
    }
}
