//! The `game-analyzer` binary.

#[global_allocator]
static ALLOCATOR: game_analyzer::cli::Allocator = game_analyzer::cli::ALLOCATOR;

fn main() -> std::process::ExitCode {
    game_analyzer::cli::main()
}
