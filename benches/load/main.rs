//! Bounded load on a server of its own, on loopback. Each part fails if the
//! server misbehaves. See `docs/operations.md`.
//!
//! ```text
//! cargo bench --bench load -- [overload] [stall] [soak]
//! ```

#[path = "../../tests/support/mod.rs"]
mod support;

mod overload;
mod soak;
mod stall;

#[tokio::main]
async fn main() {
    let mut parts: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if parts.is_empty() {
        parts = vec!["overload".into(), "stall".into()];
    }
    for part in parts {
        match &*part {
            "overload" => overload::run().await,
            "stall" => stall::run().await,
            "soak" => soak::run().await,
            _ => panic!("the parts are overload, stall and soak, not {part:?}"),
        }
    }
}
