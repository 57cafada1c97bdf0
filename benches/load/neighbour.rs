//! An honest caller beside a noisy one, on default settings.

use std::time::{Duration, Instant};

use game_analyzer::proto::PredictRequest;

use crate::noise;
use crate::support::raw::{self, Raw};
use crate::support::{Server, random};

const LONGEST: Duration = Duration::from_secs(10);

pub async fn run() {
    let server = Server::start(&[]).await;
    let started = &["started_total", "\"Predict\""];

    let uploads = noise::trickle(&Raw::connect(&server.address).await, 126_000_000).await;
    server.until(started, |calls| calls == 116.0).await;
    let waits = server.metric(&["waits_total"]).await;
    let small = slowest(&server, 4, 100).await;
    assert_eq!(server.metric(&["waits_total"]).await, waits);
    let large = slowest(&server, 10_000_000, 5).await;
    println!(
        "Beside trickling uploads, the slowest Predict of 4 numbers took {small:.1?}, and of 10 million {large:.1?}"
    );
    assert!(large < LONGEST);
    drop(uploads);
    server.idle().await;

    let before = server.metric(started).await;
    let mut loops = noise::slow_algorithms(&Raw::connect(&server.address).await);
    server.until(started, |calls| calls >= before + 16.0).await;
    let medium = slowest(&server, 1_000_000, 10).await;
    println!("Beside slow algorithms, the slowest Predict of 1 million took {medium:.1?}");
    assert!(medium < LONGEST && loops.try_join_next().is_none());
}

/// None may be refused.
async fn slowest(server: &Server, len: usize, calls: usize) -> Duration {
    let client = Raw::connect(&server.address).await;
    let body = raw::framed(&PredictRequest {
        nums: random(len),
        ..Default::default()
    });
    let mut slowest = Duration::ZERO;
    for _ in 0..calls {
        let start = Instant::now();
        client.call(raw::PREDICT, &[], body.clone()).await.unwrap();
        slowest = slowest.max(start.elapsed());
    }
    slowest
}
