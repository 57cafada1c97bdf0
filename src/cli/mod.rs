//! The command line. Public only so that the binary can call it.

mod pem;
mod serve;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Run the gRPC server
    Serve(serve::Serve),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let Command::Serve(serve) = Command::parse();
    match serve.run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
