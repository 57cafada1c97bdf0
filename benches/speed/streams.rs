//! Trace and Export, beside a stock tonic server that has its messages ready, and NDJSON beside Connect.

use bytes::Bytes;
use game_analyzer::proto::{ExportRequest, TraceRequest};
use http::Version;
use http_body_util::BodyExt;

use crate::measure::{Target, compare, seconds_of};
use crate::peers::Peer;
use crate::requests::{MOVES, ROWS, export_request, trace_request};
use crate::support::http::{Http, JSON, JSON_STREAM, sized};
use crate::support::raw::{self, Raw};
use crate::support::{Client, Server};

pub async fn read_trace(address: &str, request: &TraceRequest) -> f64 {
    let mut client = Client::connect(format!("http://{address}")).await.unwrap();
    let request = request.clone();
    seconds_of(async {
        let mut stream = client.trace(request).await.unwrap().into_inner();
        let mut moves = 0;
        while let Some(response) = stream.message().await.unwrap() {
            moves += response.moves.len();
        }
        assert_eq!(moves, MOVES);
    })
    .await
}

/// Over HTTP/1.1. Both forms end each response with a line feed, and those are counted.
async fn read_json(address: &str, content_type: (&str, &str), body: &Bytes) -> f64 {
    let mut http = Http::connect(address, Version::HTTP_11).await;
    seconds_of(async {
        let response = http
            .start(("POST", raw::TRACE), &[content_type], sized(body.clone()))
            .await;
        let (mut reply, mut lines) = (response.unwrap().into_body(), 0);
        while let Some(frame) = reply.frame().await {
            lines += memchr::memchr_iter(b'\n', &frame.unwrap().into_data().unwrap()).count();
        }
        assert!(lines >= MOVES.div_ceil(1_024));
    })
    .await
}

pub async fn run() {
    let server = Server::start(&[]).await;
    let plain = Bytes::from(serde_json::to_vec(&trace_request(1_024)).unwrap());
    let enveloped = raw::frame(false, &plain);
    compare(
        [
            "Trace of 1 million moves as NDJSON",
            "Connect's JSON envelopes",
        ],
        Target::Speed(0.95),
        21,
        async || read_json(&server.address, JSON, &plain).await,
        async || read_json(&server.address, JSON_STREAM, &enveloped).await,
    )
    .await;

    for batch_size in [1, 1_024] {
        let stock = Peer::start(&format!("replay:{batch_size}:{}", server.address)).await;
        let request = trace_request(batch_size);
        // The stock server is spared the upload, and the solving.
        let empty = TraceRequest::default();
        compare(
            [
                &format!("Trace of 1 million moves, {batch_size} a message"),
                "tonic, sending them ready-made",
            ],
            Target::Speed(0.9),
            31,
            async || read_trace(&server.address, &request).await,
            async || read_trace(&stock.greeting, &empty).await,
        )
        .await;
    }

    let stock = Peer::start(&format!("replay:export:{}", server.address)).await;
    let (ours, theirs) = (
        Raw::connect(&server.address).await,
        Raw::connect(&stock.greeting).await,
    );
    let [request, empty] =
        [export_request(ROWS), ExportRequest::default()].map(|it| raw::framed(&it));
    let read = async |client: &Raw, body| {
        raw::discard(client.send(raw::EXPORT, &[], body).await)
            .await
            .unwrap()
    };
    assert_eq!(
        read(&ours, request.clone()).await,
        read(&theirs, empty.clone()).await
    );
    compare(
        [
            "Export of 10 million moves, read but not decoded",
            "tonic, sending them ready-made",
        ],
        Target::Time(2.0),
        9,
        async || seconds_of(read(&ours, request.clone())).await,
        async || seconds_of(read(&theirs, empty.clone())).await,
    )
    .await;
}
