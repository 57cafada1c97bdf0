//! One TraceVariant or TraceDecimal on a new server takes no more memory than it reserves.

use bytes::Bytes;
use game_analyzer::proto::{Shape, Strategy, TraceDecimalRequest, TraceVariantRequest};

use crate::support::raw::{self, Raw, framed};
use crate::support::{Server, price, random};

const LEN: usize = 10_000_000;

pub async fn run() {
    let falling = |len| Vec::from_iter((0..len as i64).rev());
    let v_shaped = |len| Vec::from_iter((0..len as i64).map(|i| (2 * i - len as i64).abs()));
    for (name, make) in [
        ("random", random as fn(usize) -> Vec<i64>),
        ("rising", |len| Vec::from_iter(0..len as i64)),
        ("falling", falling),
        ("V-shaped", v_shaped),
        ("constant", |len| vec![7; len]),
    ] {
        for shape in [Shape::Row, Shape::Circle] {
            let request = TraceVariantRequest {
                nums: make(LEN),
                shape: shape.into(),
                batch_size: i32::MAX,
                ..Default::default()
            };
            check(&format!("{shape:?} of 10 million {name} numbers"), &request).await;
        }
        let bodies = [1_000, LEN].map(|len| {
            framed(&TraceDecimalRequest {
                nums: make(len).into_iter().map(price).collect(),
                batch_size: i32::MAX,
                ..Default::default()
            })
        });
        measure(
            &format!("10 million {name} prices"),
            raw::TRACE_DECIMAL,
            bodies,
        )
        .await;
    }
    let request = TraceVariantRequest {
        nums: random(20_000),
        shape: Shape::Circle.into(),
        player_two: Strategy::Greedy.into(),
        batch_size: i32::MAX,
        ..Default::default()
    };
    check("Circle of 20,000 against greedy", &request).await;
}

async fn check(name: &str, request: &TraceVariantRequest) {
    let small = TraceVariantRequest {
        nums: random(1_000),
        ..request.clone()
    };
    measure(name, raw::TRACE_VARIANT, [&small, request].map(framed)).await;
}

/// The program's own pages are loaded by a `small` call of the same kind.
async fn measure(name: &str, path: &str, [small, body]: [Bytes; 2]) {
    let server = Server::start(&["--log-level=trace"]).await;
    let client = Raw::connect(&server.address).await;
    client.call(path, &[], small).await.unwrap();
    let idle = server.memory("VmRSS");
    raw::discard(client.send(path, &[], body.clone()).await)
        .await
        .unwrap();
    let log = server.log();
    let cost: usize = log
        .rsplit("cost.bytes=")
        .next()
        .unwrap()
        .lines()
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let (peak, reserved) = (
        server.memory("VmHWM") - idle,
        (cost + body.len()) as f64 / f64::from(1 << 20),
    );
    println!("{name}: peak {peak:.1} MiB of {reserved:.1} reserved");
    assert!(peak <= reserved);
}
