//! 32 clients at once, against a budget of 1 GiB.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::Version;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::Value;
use tokio::task::JoinSet;

use crate::support::http::{EVENTS, Http, JSON, JSON_STREAM, LINES, Reply, TABLE, chunked, sized};
use crate::support::raw::{self, Raw, field, frame, gzip};
use crate::support::{Server, reason};

const CLIENTS: usize = 32;
const MAX_PEAK_MIB: f64 = 1280.0;

/// JSON goes over HTTP/1.1.
#[derive(Clone, Copy)]
enum Form {
    Grpc,
    Json,
    ChunkedJson,
    ZippedJson,
    JsonStream,
    /// A plain stream of this type.
    Plain(&'static str),
}

/// "OK", or why not.
async fn call(address: String, path: &str, form: Form, body: Bytes) -> String {
    let (headers, body) = match form {
        Form::Grpc => {
            let client = Raw::connect(&address).await;
            let response = client.send(path, &[("grpc-encoding", "gzip")], body).await;
            let result = raw::discard(response).await;
            return result.map_or_else(|status| reason(&status), |_| "OK".to_owned());
        }
        Form::Json => (vec![JSON], sized(body)),
        Form::ChunkedJson => (vec![JSON], chunked(body)),
        Form::ZippedJson => (vec![JSON, ("content-encoding", "gzip")], sized(body)),
        Form::JsonStream => (vec![JSON_STREAM], sized(body)),
        Form::Plain(accept) => (vec![JSON, ("accept", accept)], sized(body)),
    };
    let mut client = Http::connect(&address, Version::HTTP_11).await;
    let response = client.start(("POST", path), &headers, body).await.unwrap();
    if matches!(form, Form::Plain(_)) && response.status() == 200 {
        return read_plain(response.into_body()).await;
    }
    let outcome = Reply::read(response).await.unwrap().outcome();
    outcome.rsplit(' ').next().unwrap().to_owned()
}

/// Keeps none of it. Only events can end well after an error.
async fn read_plain(mut body: Incoming) -> String {
    let mut outcome = "OK".to_owned();
    while let Some(frame) = body.frame().await {
        if let Some(data) = frame
            .unwrap()
            .data_ref()
            .unwrap()
            .strip_prefix(b"event: error\ndata: ")
        {
            let failure: Value = serde_json::from_slice(data).unwrap();
            outcome = failure["error"]["details"][0]["debug"]["reason"]
                .as_str()
                .unwrap()
                .to_owned();
        }
    }
    outcome
}

pub async fn run() {
    let zeros = |len| field(1, &vec![0; len]);
    let played_out = |len| [zeros(len), field(2, &vec![1; len])].concat();
    let largest = frame(false, &zeros(10_000_000));
    let zipped = frame(true, &gzip(&zeros(10_000_000)));
    let grpc: [(&str, &str, Bytes); 15] = [
        ("Predict, 10 million zeros", raw::PREDICT, largest.clone()),
        (
            "Predict, 10 million zeros, gzip",
            raw::PREDICT,
            zipped.clone(),
        ),
        ("Trace, 10 million zeros", raw::TRACE, largest.clone()),
        ("Trace, 10 million zeros, gzip", raw::TRACE, zipped.clone()),
        (
            "TraceDecimal, 10 million zeros",
            raw::TRACE_DECIMAL,
            frame(false, &b"\n\x010".repeat(10_000_000)),
        ),
        (
            "TraceVariant, a circle of 10 million zeros",
            raw::TRACE_VARIANT,
            frame(
                false,
                &[zeros(10_000_000), vec![2 << 3, 2, 5 << 3, 127]].concat(),
            ),
        ),
        (
            "TraceVariant, 20,000 zeros against greedy",
            raw::TRACE_VARIANT,
            frame(false, &[zeros(20_000), vec![2 << 3, 2, 4 << 3, 2]].concat()),
        ),
        (
            "Review, 10 million zeros",
            raw::REVIEW,
            frame(false, &played_out(10_000_000)),
        ),
        (
            "Predict, 90 million zeros",
            raw::PREDICT,
            frame(false, &zeros(90_000_000)),
        ),
        (
            "Predict, 90 million zeros, gzip",
            raw::PREDICT,
            frame(true, &gzip(&zeros(90_000_000))),
        ),
        (
            "Solve, 30 million zeros",
            raw::SOLVE,
            largest.repeat(3).into(),
        ),
        (
            "Solve, 200 million zeros, gzip",
            raw::SOLVE,
            zipped.repeat(20).into(),
        ),
        (
            "Export, 10 million zeros",
            raw::EXPORT,
            frame(false, &field(1, &zeros(10_000_000))),
        ),
        (
            "Export, 10,000 reviewed games",
            raw::EXPORT,
            frame(
                false,
                &[field(1, &played_out(1_000)).repeat(10_000), vec![2 << 3, 3]].concat(),
            ),
        ),
        (
            "20 million empty games",
            raw::BATCH_PREDICT,
            frame(false, &field(1, &[]).repeat(20_000_000)),
        ),
    ];
    let list = |name, element: &str, len: usize| {
        let elements = format!("{element},").repeat(len - 1);
        Bytes::from(format!(r#"{{"{name}": [{elements}{element}]}}"#))
    };
    let text = list("nums", "0", 10_000_000);
    let json = [
        (
            "JSON Predict, 10 million zeros",
            raw::PREDICT,
            Form::Json,
            text.clone(),
        ),
        (
            "JSON Predict, the same, chunked",
            raw::PREDICT,
            Form::ChunkedJson,
            text.clone(),
        ),
        (
            "JSON Predict, the same, gzip",
            raw::PREDICT,
            Form::ZippedJson,
            gzip(&text).into(),
        ),
        (
            "JSON Predict, 30 million zeros",
            raw::PREDICT,
            Form::Json,
            list("nums", "0", 30_000_000),
        ),
        (
            "JSON Trace, 100,000 zeros",
            raw::TRACE,
            Form::JsonStream,
            frame(false, &list("nums", "0", 100_000)),
        ),
        (
            "Lines of Trace, 2 million zeros",
            raw::TRACE,
            Form::Plain(LINES.1),
            list("nums", "0", 2_000_000),
        ),
        (
            "Events of Trace, 2 million zeros",
            raw::TRACE,
            Form::Plain(EVENTS.1),
            list("nums", "0", 2_000_000),
        ),
        (
            "Lines of Solve, 10 million zeros",
            raw::SOLVE,
            Form::Plain(LINES.1),
            text.clone(),
        ),
        (
            "Export's table, 10 million zeros",
            raw::EXPORT,
            Form::Plain(TABLE.1),
            [br#"{"games": ["#, &*text, b"]}"].concat().into(),
        ),
        (
            "JSON, 20 million empty games",
            raw::BATCH_PREDICT,
            Form::Json,
            list("games", "{}", 20_000_000),
        ),
    ];
    let grpc = grpc.map(|(name, path, body)| (name, path, Form::Grpc, body));
    let attacks = [&grpc[..], &json].concat();
    let server = Server::start(&["--memory-budget=1GiB", "--max-wait=3s"]).await;
    for round in 0..=attacks.len() {
        let mut calls = JoinSet::new();
        for client in 0..CLIENTS {
            // The last round mixes them all.
            let (_, path, form, body) = attacks
                .get(round)
                .unwrap_or(&attacks[client % attacks.len()])
                .clone();
            calls.spawn(call(server.address.clone(), path, form, body));
        }
        let mut outcomes = BTreeMap::new();
        for outcome in calls.join_all().await {
            assert!(
                ["OK", "OVERLOADED", "REQUEST_TOO_LARGE"].contains(&&*outcome),
                "{outcome}"
            );
            *outcomes.entry(outcome).or_insert(0) += 1;
        }
        let client = Raw::connect(&server.address).await;
        client
            .call(raw::PREDICT, &[], largest.clone())
            .await
            .unwrap();
        server.idle().await;
        let (name, peak) = (
            attacks.get(round).map_or("All mixed", |attack| attack.0),
            server.memory("VmHWM"),
        );
        println!(
            "{name}: {outcomes:?}; peak so far {peak:.0} MiB, now {:.0} MiB",
            server.memory("VmRSS")
        );
        assert!(peak < MAX_PEAK_MIB);
    }
}
