//! Bounded load on a server of its own, on loopback. Each part fails if the
//! server misbehaves. See `docs/operations.md`.
//!
//! ```text
//! cargo bench --bench load -- [PART...]
//! ```

#[path = "../../tests/support/mod.rs"]
mod support;

mod arrivals;
mod churn;
mod connections;
mod crowd;
mod idle;
mod late;
mod long_work;
mod neighbour;
mod noise;
mod overload;
mod replay;
mod soak;
mod stall;
mod valleys;
mod variants;

#[tokio::main]
async fn main() {
    let parts = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    if parts.is_empty() {
        // These two only wait, so they need not add to the time.
        tokio::join!(replay::run(), idle::run(), async {
            for part in [
                "overload",
                "variants",
                "stall",
                "crowd",
                "neighbour",
                "late",
                "churn",
                "slow_solves",
                "passing",
                "oversized",
                "long_work",
                "arrivals",
                "connections",
            ] {
                run(part).await;
            }
        });
    }
    for part in parts {
        run(&part).await;
    }
}

async fn run(part: &str) {
    match part {
        "overload" => overload::run().await,
        "variants" => variants::run().await,
        "stall" => stall::run().await,
        "crowd" => crowd::run().await,
        "neighbour" => neighbour::run().await,
        "late" => late::run().await,
        "connections" => connections::run().await,
        "churn" => churn::run().await,
        "slow_solves" => valleys::slow().await,
        "passing" => valleys::passing().await,
        "oversized" => valleys::oversized().await,
        "long_work" => long_work::run().await,
        "arrivals" => arrivals::run().await,
        "idle" => idle::run().await,
        "replay" => replay::run().await,
        "soak" => soak::run().await,
        _ => panic!("there is no part {part:?}; docs/operations.md lists them"),
    }
}
