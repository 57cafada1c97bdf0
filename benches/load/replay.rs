//! A replay that is shown to a person, for longer than the default stall timeout of uploads.
//!
//! At a move every 50 ms, a gRPC library that reports reading by the megabyte reports none.

use std::time::Duration;

use game_analyzer::proto::TraceRequest;

use crate::support::{Server, collect, random};

const MOVES: usize = 200_000;
const WATCHED: Duration = Duration::from_secs(65);

pub async fn run() {
    let server = Server::start(&[]).await;
    let request = TraceRequest {
        nums: random(MOVES),
        ..Default::default()
    };
    let stream = server.client().await.trace(request).await;
    tokio::time::sleep(WATCHED).await;
    assert_eq!(collect(stream).await.len(), MOVES);
    println!("A reader that reported nothing for {WATCHED:?} got its whole trace");
}
