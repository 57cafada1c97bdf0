//! A stream that is cut never looks whole.

use bytes::Bytes;
use http::{Response, Version};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::{Value, json};

use super::batches;
use crate::predict;
use crate::support::http::*;
use crate::support::raw::{self, Raw};
use crate::support::{Server, soon};

/// Its reply is far larger than all buffers on the way, in each form.
const MOVES: usize = 600_000;

type Form = (&'static str, &'static str);

async fn open(server: &Server, version: Version, form: Form) -> Response<Incoming> {
    let nums = format!("[{}1]", "1,".repeat(MOVES - 1));
    let (method, request) = match form {
        TABLE => ("Export", format!(r#"{{"games": [{{"nums": {nums}}}]}}"#)),
        _ => ("Trace", format!(r#"{{"nums": {nums}, "batchSize": 100}}"#)),
    };
    let mut client = Http::connect(&server.address, version).await;
    let (path, headers) = (path_of(method), [JSON, form]);
    let response = client.start(("POST", &path), &headers, sized(request));
    soon(response).await.unwrap()
}

/// What arrives, and whether HTTP says that this is all.
async fn read(response: Response<Incoming>) -> (Vec<u8>, bool) {
    assert_eq!(response.status(), 200);
    let (mut body, mut bytes) = (response.into_body(), Vec::new());
    loop {
        match soon(body.frame()).await {
            Some(Ok(frame)) => bytes.extend(frame.into_data().unwrap()),
            end => return (bytes, end.is_none()),
        }
    }
}

async fn assert_cut(form: Form, response: Response<Incoming>, reason: &str) {
    let version = response.version();
    let (bytes, is_complete) = read(response).await;
    assert_eq!(is_complete, form == EVENTS, "{form:?} {version:?}");
    if form == TABLE {
        // As for a reader behind a pipe, which never hears of the break.
        return assert!(bytes.len() > 1_000 && batches(&bytes).is_err());
    }
    let text = String::from_utf8(bytes).unwrap();
    let separator = match form {
        EVENTS => "\n\nevent: error\ndata: ",
        _ => "\n",
    };
    let (before, last) = text.trim_end().rsplit_once(separator).unwrap();
    let last: Value = serde_json::from_str(last).unwrap();
    assert_eq!(
        last["error"]["details"][0]["debug"]["reason"],
        json!(reason)
    );
    assert!(before.ends_with("00}"), "{form:?} {version:?}");
}

#[tokio::test]
async fn by_a_stall() {
    let server = Server::start(&["--stall-timeout=2s"]).await;
    for form in [LINES, EVENTS, TABLE] {
        let calls = server.metric(&["handled_total"]).await;
        let streams = VERSIONS.map(async |version| open(&server, version, form).await);
        let streams = futures_util::future::join_all(streams).await;
        (server.until(&["handled_total"], |now| now == calls + 2.0)).await;
        for response in streams {
            assert_cut(form, response, "STALLED").await;
        }
    }
    // So the first moves arrived before the last were made.
    assert!(server.metric(&["moves_streamed_total"]).await < MOVES as f64);
    server.idle().await;
}

#[tokio::test]
async fn by_an_eviction() {
    let server = Server::start(&["--memory-budget=32MiB"]).await;
    let response = open(&server, Version::HTTP_11, LINES).await;
    let large = predict(&vec![0; 1_750_000]);
    soon(server.client().await.predict(large)).await.unwrap();
    assert_eq!(server.metric(&["evictions_total"]).await, 1.0);
    assert_cut(LINES, response, "STALLED").await;
}

#[tokio::test]
async fn an_error_line_that_is_never_read_keeps_no_memory_from_others() {
    let server = Server::start(&["--memory-budget=8MiB"]).await;
    let mut hog = Raw::with_window(&server.address, 1).await.0;
    let body = Bytes::from(format!(r#"{{"nums": [{}1]}}"#, "1,".repeat(2_000)));
    let mut unread = Vec::new();
    for _ in 0..40 {
        let head = http::Request::post(format!("http://localhost{}", raw::TRACE));
        let head = head
            .header(JSON.0, JSON.1)
            .header("connect-timeout-ms", 500);
        hog = hog.ready().await.unwrap();
        let (response, mut upload) = hog.send_request(head.body(()).unwrap(), false).unwrap();
        upload.send_data(body.clone(), true).unwrap();
        unread.push(response.await.unwrap());
    }
    server.idle().await;
    assert!(server.metric(&["queued_reply_bytes"]).await > 2e6);
    let large = predict(&vec![0; 400_000]);
    soon(server.client().await.predict(large)).await.unwrap();
    server.logged("unread replies").await;
}

#[cfg(unix)]
#[tokio::test]
async fn by_a_drain_or_a_kill() {
    for signal in ["TERM", "KILL"] {
        let mut server = Server::start(&["--shutdown-grace=1s"]).await;
        let mut streams = Vec::new();
        for form in [LINES, EVENTS, TABLE] {
            for version in VERSIONS {
                streams.push((form, open(&server, version, form).await));
            }
        }
        server.signal(signal).await;
        server.exit().await;
        for (form, response) in streams {
            let (bytes, is_complete) = read(response).await;
            assert!(!is_complete && (form != TABLE || batches(&bytes).is_err()));
        }
    }
}
