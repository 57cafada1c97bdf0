//! A replay that is shown to a person, for longer than the default stall timeout of uploads.

use std::time::{Duration, Instant};

use game_analyzer::proto::TraceRequest;

use crate::support::{Server, drain, random};

const MOVES: usize = 200_000;
const WATCHED: Duration = Duration::from_secs(70);

pub async fn run() {
    let server = Server::start(&[]).await;
    let request = TraceRequest {
        nums: random(MOVES),
        ..Default::default()
    };
    let stream = server.client().await.trace(request).await;
    let (mut stream, mut seen) = (stream.unwrap().into_inner(), 0);
    let (start, mut pace) = (
        Instant::now(),
        tokio::time::interval(Duration::from_millis(50)),
    );
    while start.elapsed() < WATCHED {
        pace.tick().await;
        seen += stream.message().await.unwrap().unwrap().moves.len();
    }
    let (rest, end) = drain(stream).await;
    end.unwrap();
    assert_eq!(seen + rest.len(), MOVES);
    println!("A reader took {seen} moves in {WATCHED:?}, and then the rest");
}
