//! The `game-analyzer` binary.

fn main() -> std::process::ExitCode {
    game_analyzer::cli::main()
}
