//! The command line. Public only so that the binary can call it.

mod analyze;
mod backend;
mod input;
mod pem;
mod print;
mod progress;
mod remote;
mod serve;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  game-analyzer predict 1 -5 2
  game-analyzer trace --file numbers.txt --json
  game-analyzer review 1 5 233 7 --played RRLL
  game-analyzer serve
  game-analyzer predict 1 5 2 --server localhost:50051

Exit status: 0 for an answer, whoever wins; 1 for a failure; 2 for wrong usage.";

/// Analyzes the game in which two players alternately take a number from either end of an array
#[derive(Parser)]
#[command(name = "game-analyzer", version, after_help = EXAMPLES)]
enum Command {
    /// Tell who wins under optimal play, and with which move
    #[command(
        after_help = "Examples:\n  game-analyzer predict 1 -5 2\n  game-analyzer predict --file scores.csv --column points --played LR"
    )]
    Predict(analyze::Predict),
    /// Play the game optimally, move by move
    #[command(
        after_help = "Examples:\n  game-analyzer trace 1 5 233 7 --evaluate\n  seq 1000000 | game-analyzer trace --json | head"
    )]
    Trace(analyze::Trace),
    /// Grade the moves of a played game
    #[command(
        after_help = "Examples:\n  game-analyzer review 1 5 233 7 --played RRLL\n  game-analyzer review --file request.json --summary-only"
    )]
    Review(analyze::Review),
    /// Show the dynamic-programming table of a small game
    #[command(after_help = "Example:\n  game-analyzer explain 1 5 2")]
    Explain(analyze::Explain),
    /// Ask a server whether it is serving
    #[command(after_help = "Example:\n  game-analyzer health --server localhost:50051")]
    Health(analyze::Health),
    /// Run the gRPC server
    #[command(
        after_help = "Example:\n  game-analyzer serve --listen 0.0.0.0:50051 --token-file tokens.txt --memory-budget 4GiB"
    )]
    Serve(serve::Serve),
}

/// Wrong usage that shows only after the arguments are parsed.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Predict(command) => command.run(),
        Command::Trace(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Health(command) => command.run(),
        Command::Serve(command) => command.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<print::ReaderLeft>() => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &format!("{error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

/// Writes one line to standard error. Text from files and servers cannot steer the terminal.
fn tell(kind: &str, message: &str) {
    let mut line = format!("{kind}: ");
    for character in message.chars() {
        match character {
            '"' | '\'' | '\\' => line.push(character),
            _ => line.extend(character.escape_debug()),
        }
    }
    _ = writeln!(io::stderr(), "{line}");
}
