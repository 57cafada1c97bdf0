//! Sends requests to a mounted service, and checks what must hold for every reply.

#![allow(dead_code, reason = "no one target needs all of it")]

use std::sync::LazyLock;

use bytes::Bytes;
use game_analyzer::{conformance, service::Analyzer};
use http::request::{Builder, Request};
use http_body_util::{BodyExt, Full};
use tokio::runtime::{self, Runtime};
use tower::ServiceExt;

static ANALYZER: LazyLock<Analyzer> =
    LazyLock::new(|| Analyzer::builder().max_numbers(100_000).build().unwrap());
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap()
});

/// The last byte chooses the RPC.
pub fn split_method(bytes: &[u8]) -> Option<(&'static str, &[u8])> {
    let (&choice, rest) = bytes.split_last()?;
    Some((conformance::methods().cycle().nth(choice.into())?, rest))
}

/// The status and the body of the reply, which must be whole.
pub fn post(method: &str, content_type: &str, body: Vec<u8>) -> (u16, Bytes) {
    let head = Request::post(format!("/gameanalyzer.v1.GameAnalyzer/{method}"));
    send(head.header("content-type", content_type), body).unwrap()
}

/// `None` if no URL can have that query.
pub fn get(method: &str, query: &str) -> Option<(u16, Bytes)> {
    send(
        Request::get(format!("/gameanalyzer.v1.GameAnalyzer/{method}?{query}")),
        Vec::new(),
    )
}

fn send(head: Builder, body: Vec<u8>) -> Option<(u16, Bytes)> {
    let body = tonic::body::Body::new(Full::new(Bytes::from(body)));
    let request = head.version(http::Version::HTTP_2).body(body).ok()?;
    let reply = RUNTIME.block_on(async {
        let (head, body) = ANALYZER
            .clone()
            .oneshot(request)
            .await
            .unwrap()
            .into_parts();
        (
            head.status.as_u16(),
            body.collect().await.unwrap().to_bytes(),
        )
    });
    assert_eq!(ANALYZER.memory_used(), 0);
    Some(reply)
}
