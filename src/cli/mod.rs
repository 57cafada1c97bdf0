//! The command line. Public only so that the binary can call it.

mod backend;
mod commands;
mod game;
mod input;
mod print;
mod progress;
mod remote;
mod report;

use std::{io::Write, process::ExitCode};

#[cfg(fuzzing)]
pub use self::input::fuzzing::read_silently;
use self::report::{Fatal, Usage, tell};
pub use crate::native::allocator::Allocator;

/// Parts of an answer, as they come.
type Stream<'a, T> = Box<dyn Iterator<Item = anyhow::Result<T>> + 'a>;

/// For the binary, which ends with an error where memory runs out.
pub const ALLOCATOR: Allocator = Allocator(|bytes| {
    // Not through `tell`, which allocates.
    _ = writeln!(
        std::io::stderr(),
        "error: memory ran out, at a request for {bytes} bytes; the game is too large for this process's limit, such as `ulimit -v`"
    );
    print::discard_partial();
    std::process::exit(1)
});

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match commands::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if matches!(error.downcast_ref(), Some(Fatal::ReaderLeft)) => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &format!("{error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
