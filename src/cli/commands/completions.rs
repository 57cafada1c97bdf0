//! `game-analyzer completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Command;
use crate::cli::print::Output;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self) -> anyhow::Result<()> {
        // Written straight to a pipe whose reader has left, it would panic.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Command::command(),
            env!("CARGO_PKG_NAME"),
            &mut script,
        );
        // For bash, clap_complete 4.6 spells a name with a hyphen in two ways, and then finds no command's flags.
        let script = String::from_utf8(script)?.replace("game__subcmd__analyzer", "game__analyzer");
        Output::with(|out| out.line(format_args!("{}", script.trim_end())))
    }
}
