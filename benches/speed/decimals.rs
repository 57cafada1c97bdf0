//! TraceDecimal of prices, beside Trace of their cents and beside a tenth of the prices.

use bytes::Bytes;

use crate::measure::{Target, compare, seconds_of};
use crate::requests::{MOVES, prices_request, trace_request};
use crate::streams::read_trace;
use crate::support::Server;
use crate::support::raw::{self, Raw, framed};

pub async fn run() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let read = async |path, body: &Bytes| {
        let call = async {
            raw::discard(client.send(path, &[], body.clone()).await)
                .await
                .unwrap()
        };
        seconds_of(call).await
    };
    let (prices, cents) = (prices_request(MOVES), trace_request(1_024));
    let bodies = [
        framed(&prices),
        framed(&cents),
        framed(&prices_request(10 * MOVES)),
    ];
    let million = async || read(raw::TRACE_DECIMAL, &bodies[0]).await;
    let work = "TraceDecimal of 1 million prices, read but not decoded";
    let trace = async || read(raw::TRACE, &bodies[1]).await;
    compare(
        [work, "Trace of their cents"],
        Target::Time(2.5),
        31,
        million,
        trace,
    )
    .await;

    // This one times the client, which allocates three strings for each move.
    let decoded = async || {
        let (mut client, request, mut moves) = (server.client().await, prices.clone(), 0);
        seconds_of(async {
            let mut stream = client.trace_decimal(request).await.unwrap().into_inner();
            while let Some(response) = stream.message().await.unwrap() {
                moves += response.moves.len();
            }
            assert_eq!(moves, MOVES);
        })
        .await
    };
    let work = "The same, encoded and decoded by tonic's client";
    let trace = async || read_trace(&server.address, &cents).await;
    compare(
        [work, "Trace of their cents"],
        Target::None,
        21,
        decoded,
        trace,
    )
    .await;

    let long = async || read(raw::TRACE_DECIMAL, &bodies[2]).await;
    let sides = ["TraceDecimal of 10 million prices", "1 million"];
    compare(sides, Target::Time(14.0), 7, long, million).await;
}
