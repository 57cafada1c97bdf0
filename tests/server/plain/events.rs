//! Server-sent events, and their resuming.

use http::Version;
use serde_json::{Value, json};

use crate::support::http::*;
use crate::support::{BUDGET_USED, Server};

/// The ids and the data.
fn events(reply: &Reply) -> Vec<(u64, Value)> {
    assert_eq!(reply.header("content-type"), EVENTS.1);
    let events = str::from_utf8(&reply.body)
        .unwrap()
        .split_terminator("\n\n");
    Vec::from_iter(events.map(|event| {
        let fields = event.strip_prefix("id: ").unwrap();
        let (id, data) = fields.split_once("\ndata: ").unwrap();
        (id.parse().unwrap(), serde_json::from_str(data).unwrap())
    }))
}

#[tokio::test]
async fn each_id_resumes_with_the_next_move_and_the_last_gets_204() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_11).await;
    let (nums, played) = ([1, 5, 233, 7, 2], [2, 1, 1]);
    for (method, request, ids) in [
        ("Trace", json!({ "nums": nums }), &[1, 2, 3, 4, 5][..]),
        ("Trace", json!({ "nums": nums, "batchSize": 2 }), &[2, 4, 5]),
        ("Trace", json!({ "nums": nums, "played": played }), &[4, 5]),
        (
            "Trace",
            json!({ "nums": nums, "resumeAfterPly": 3 }),
            &[4, 5],
        ),
        ("Trace", json!({ "nums": nums, "resumeAfterPly": 5 }), &[5]),
        ("Trace", json!({}), &[0]),
        (
            "Review",
            json!({ "nums": nums, "played": played }),
            &[1, 2, 3],
        ),
        (
            "Review",
            json!({ "nums": nums, "played": played, "summaryOnly": true }),
            &[3],
        ),
        (
            "TraceDecimal",
            json!({ "nums": [9.99, "1e30", 5], "played": [2] }),
            &[2, 3],
        ),
        (
            "TraceVariant",
            json!({ "nums": nums, "shape": 2, "batchSize": 3 }),
            &[3, 5],
        ),
        (
            "TraceVariant",
            json!({ "nums": nums, "outcomeOnly": true }),
            &[5],
        ),
    ] {
        let mut call = async |headers: &[_]| {
            let headers = [&[JSON], headers].concat();
            (client.call(method, &headers, sized(request.to_string()))).await
        };
        let whole = events(&call(&[EVENTS]).await);
        assert_eq!(
            Vec::from_iter(whole.iter().map(|it| it.0)),
            ids,
            "{request}"
        );
        let lines = String::from_iter(whole.iter().map(|it| format!("{}\n", it.1)));
        let parsed = |text: &[u8]| {
            let values = serde_json::Deserializer::from_slice(text).into_iter::<Value>();
            Vec::from_iter(values.map(Result::unwrap))
        };
        assert_eq!(parsed(lines.as_bytes()), parsed(&call(&[]).await.body));

        let moves = |events: &[(u64, Value)]| {
            Vec::from_iter(events.iter().map(|it| (it.0, it.1["moves"].clone())))
        };
        for (had, id) in (1..).zip(ids) {
            let id = id.to_string();
            let headers = [JSON, EVENTS, ("last-event-id", &id)];
            let rest = (client.call(method, &headers, sized(request.to_string()))).await;
            match had < ids.len() {
                true => assert_eq!(moves(&events(&rest)), moves(&whole[had..])),
                false => assert_eq!((rest.status, rest.body.len()), (204, 0)),
            }
        }
    }
    assert_eq!(
        server.metric(&["handled_total"]).await,
        server.metric(&["handled_total", "OK"]).await
    );
}

#[tokio::test]
async fn an_id_that_no_event_had_is_refused() {
    let server = Server::start(&[]).await;
    let mut client = Http::connect(&server.address, Version::HTTP_2).await;
    for (id, expected) in [
        ("3", "400 invalid_argument INVALID_RESUME_PLY"),
        ("-1", "400 invalid_argument INVALID_HEADER"),
        ("1.0", "400 invalid_argument INVALID_HEADER"),
        ("", "200 ok OK"),
    ] {
        let headers = [JSON, EVENTS, ("last-event-id", id)];
        let reply = (client.call("Trace", &headers, sized(r#"{"nums": [1, 2]}"#))).await;
        assert_eq!(reply.outcome(), expected, "{id}");
    }
}

#[tokio::test]
async fn a_refusal_that_may_pass_is_an_event_so_that_the_reader_returns() {
    let server = Server::start(&["--memory-budget=8MiB", "--max-wait=0s"]).await;
    let connect = async || Http::connect(&server.address, Version::HTTP_2).await;
    let (mut holder, headers) = (connect().await, [JSON, ("content-length", "7000000")]);
    let crowded_out = async {
        server.until(&[BUDGET_USED], |used| used >= 7e6).await;
        let body = sized(vec![b' '; 2 << 20]);
        connect().await.call("Trace", &[JSON, EVENTS], body).await
    };
    let reply = tokio::select! {
        reply = holder.call("Predict", &headers, unfinished("{")) => panic!("{reply:?}"),
        reply = crowded_out => reply,
    };
    assert_eq!(
        (reply.status, reply.header("content-type")),
        (200, EVENTS.1)
    );
    let data = reply.body.strip_prefix(b"event: error\ndata: ").unwrap();
    let error: Value = serde_json::from_slice(data).unwrap();
    assert_eq!(
        error["error"]["details"][0]["debug"]["reason"],
        "OVERLOADED"
    );
}
