//! The commands, one to a file.

mod completions;
mod deal;
mod explain;
mod export;
mod games;
mod health;
mod options;
mod predict;
mod review;
mod serve;
mod solve;
mod trace;
mod variant;
mod why;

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
        after_help = "Examples:\n  game-analyzer predict 1 -5 2\n  game-analyzer predict --file scores.csv --column points --played LR\n  game-analyzer predict 2 8 1 10 9 --circle --greedy two"
    )]
    Predict(predict::Predict),
    /// Play the game optimally, move by move
    #[command(
        after_help = "Examples:\n  game-analyzer trace 1 5 233 7 --evaluate\n  seq 1000000 | game-analyzer trace --json | head"
    )]
    Trace(trace::Trace),
    /// Tell why the optimal line is best, step by step
    #[command(after_help = "Example:\n  game-analyzer why 6 4 9 7 1 5")]
    Why(why::Why),
    /// Grade the moves of a played game
    #[command(
        after_help = "Examples:\n  game-analyzer review 1 5 233 7 --played RRLL\n  game-analyzer review --file request.json --summary-only"
    )]
    Review(review::Review),
    /// Solve a game of any numbers and any length, and show its line as runs
    #[command(
        after_help = "Examples:\n  game-analyzer solve 1.50 2.25 9.99 0.10\n  generate-numbers | game-analyzer solve"
    )]
    Solve(solve::Solve),
    /// Write the moves or the results of games as one table: CSV, or an Arrow file
    #[command(
        after_help = "Examples:\n  game-analyzer export 1 5 233 7\n  game-analyzer export --file games.jsonl --content review --output moves.arrow"
    )]
    Export(export::Export),
    /// Show the dynamic-programming table of a small game
    #[command(after_help = "Example:\n  game-analyzer explain 1 5 2")]
    Explain(explain::Explain),
    /// Make a puzzle: an array that player one can win
    #[command(
        after_help = "Examples:\n  game-analyzer deal --difficulty hard\n  game-analyzer deal --length 20 --seed 7 | game-analyzer trace"
    )]
    Deal(deal::Deal),
    /// Ask a server whether it is serving
    #[command(after_help = "Example:\n  game-analyzer health --server localhost:50051")]
    Health(health::Health),
    /// Run the gRPC server
    #[command(
        after_help = "Example:\n  game-analyzer serve --listen :50051 --token-file tokens.txt --memory-budget 4GiB"
    )]
    Serve(serve::Serve),
    /// Print a script with which a shell completes commands and flags
    #[command(after_help = "Example:\n  source <(game-analyzer completions bash)")]
    Completions(completions::Completions),
}

/// Runs the command that the process's arguments name.
pub(super) fn run() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Predict(command) => command.run(),
        Command::Trace(command) => command.run(),
        Command::Why(command) => command.run(),
        Command::Review(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Deal(command) => command.run(),
        Command::Health(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Completions(command) => command.run(),
    }
}
