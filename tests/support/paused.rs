//! Calls the service without a socket, so that tokio's clock can be paused.

use std::{convert::Infallible, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use game_analyzer::service::Analyzer;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tonic::{Status, body::Body};
use tower::ServiceExt;

use super::reason;

/// Sends each of `pieces` after its pause in milliseconds.
pub fn paced(pieces: Vec<(u64, Bytes)>) -> Body {
    Body::new(StreamBody::new(stream::iter(pieces).then(
        async |(pause, piece)| {
            if pause > 0 {
                sleep(Duration::from_millis(pause)).await;
            }
            Ok::<_, Infallible>(Frame::data(piece))
        },
    )))
}

pub async fn call(
    analyzer: &Analyzer,
    path: &str,
    timeout: &str,
    body: Body,
) -> http::Response<Body> {
    let request = http::Request::post(path)
        .version(http::Version::HTTP_2)
        .header("content-type", "application/grpc")
        .header("grpc-timeout", timeout);
    let call = analyzer.clone().oneshot(request.body(body).unwrap());
    call.await.unwrap()
}

/// Reads a reply, and tells its reason, which is empty for a success.
pub async fn read(response: http::Response<Body>) -> String {
    let (head, body) = response.into_parts();
    let body = body.collect().await.unwrap();
    reason(&Status::from_header_map(body.trailers().unwrap_or(&head.headers)).unwrap())
}

/// A call's reason, and the seconds that it took.
pub fn timed(
    analyzer: &Analyzer,
    path: &'static str,
    timeout: &'static str,
    body: Body,
) -> JoinHandle<(String, u64)> {
    let (analyzer, start) = (analyzer.clone(), Instant::now());
    tokio::spawn(async move {
        let reason = read(call(&analyzer, path, timeout, body).await).await;
        (reason, start.elapsed().as_secs_f64().round() as u64)
    })
}
