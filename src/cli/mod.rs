//! The command line. Public only so that the binary can call it.

mod backend;
mod commands;
mod input;
mod print;
mod progress;
mod remote;
mod report;

use std::process::ExitCode;

use self::report::{Fatal, Usage, tell};

/// Parts of an answer, as they come.
type Stream<'a, T> = Box<dyn Iterator<Item = anyhow::Result<T>> + 'a>;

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
