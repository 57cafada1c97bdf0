//! Ratios of speed, each measured side by side in one run. See `docs/performance.md`.
//!
//! ```text
//! cargo bench --profile tuned --bench speed -- [solver] [variants] [small] [large] [batches] [streams] [decimals] [latency] [files] [sizes]
//! ```

#[path = "../../tests/support/mod.rs"]
mod support;

mod batches;
mod calls;
mod decimals;
mod files;
mod latency;
mod measure;
mod peers;
mod requests;
#[path = "../../src/solver/classic/rolling_row.rs"]
mod rolling_row;
mod sizes;
mod solver;
mod streams;
mod variants;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), String> {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if let [flag, role] = &args[..]
        && flag == peers::FLAG
    {
        peers::play(role);
        return Ok(());
    }
    let parts = [
        "solver", "variants", "small", "large", "batches", "streams", "decimals", "latency",
        "files", "sizes",
    ];
    assert!(
        args.iter().all(|arg| parts.contains(&&**arg)),
        "the parts are {parts:?}"
    );
    let wanted = |part: &str| args.is_empty() || args.iter().any(|arg| arg == part);

    measure::print_header();
    if wanted("solver") {
        solver::run().await;
    }
    if wanted("variants") {
        variants::run().await;
    }
    if wanted("small") {
        calls::small().await;
    }
    if wanted("large") {
        calls::large().await;
    }
    if wanted("batches") {
        batches::run().await;
    }
    if wanted("streams") {
        streams::run().await;
    }
    if wanted("decimals") {
        decimals::run().await;
    }
    if wanted("latency") {
        latency::run().await;
    }
    if wanted("files") {
        files::run().await;
    }
    if wanted("sizes") {
        sizes::run().await;
    }
    measure::verdict()
}
