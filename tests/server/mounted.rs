//! The service on a tonic server of the test's own, beside another service and under a layer.

use std::time::Duration;

use game_analyzer::service::{Analyzer, Builder};
use tokio::sync::watch;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Code, body::Body};
use tonic_health::server::health_reporter;
use tower::{ServiceExt, layer::layer_fn, service_fn};

use crate::support::raw::{self, Raw};
use crate::support::{Client, assert_error, collect, drain, soon};
use crate::{framed, long_trace, predict, trace};

const MIB: usize = 1 << 20;

struct Mounted {
    analyzer: Analyzer,
    address: String,
}

impl Mounted {
    fn bind(limits: Builder) -> (Self, TcpIncoming) {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let mounted = Self {
            analyzer: limits.build().unwrap(),
            address: incoming.local_addr().unwrap().to_string(),
        };
        (mounted, incoming.with_nodelay(Some(true)))
    }

    /// On a server with none of the service's settings.
    fn plain(limits: Builder) -> Self {
        let (mounted, incoming) = Self::bind(limits);
        let router = Server::builder()
            .add_service(health_reporter().1)
            .add_service(mounted.analyzer.clone());
        tokio::spawn(router.serve_with_incoming(incoming));
        mounted
    }

    async fn client(&self) -> Client {
        Client::connect(format!("http://{}", self.address))
            .await
            .unwrap()
    }

    async fn until(&self, holds: impl Fn(usize) -> bool) {
        let mut looks = tokio::time::interval(Duration::from_millis(5));
        soon(async {
            while !holds(self.analyzer.memory_used()) {
                looks.tick().await;
            }
        })
        .await;
    }
}

#[tokio::test]
async fn every_reply_ends_in_a_status() {
    let mounted = Mounted::plain(Analyzer::builder().max_numbers(4));
    let mut client = mounted.client().await;
    let responses = collect(client.trace(trace(&[1, 5, 233, 7], 1)).await).await;
    assert_eq!(responses[3].moves[0].player_one_score, 234);
    assert_error(
        client.predict(predict(&[0; 5])).await,
        Code::ResourceExhausted,
        "REQUEST_TOO_LARGE",
    );

    // Unlike tonic's client, this one insists on the trailers.
    let raw = Raw::connect(&mounted.address).await;
    for path in [raw::PREDICT, raw::TRACE, raw::HEALTH] {
        let reply = raw.call(path, &[], framed(&predict(&[]))).await.unwrap();
        assert!(reply.len() > 5, "{path}");
    }
    let unknown = raw
        .call(&format!("{}x", raw::PREDICT), &[], framed(&predict(&[])))
        .await;
    assert_error(unknown, Code::Unimplemented, "");
    assert_eq!(raw.http_status("PUT", raw::PREDICT, None).await, 405);
    let query = format!("{}?encoding=json&message=%7B%7D", raw::PREDICT);
    assert_eq!(raw.http_status("HEAD", &query, None).await, 200);
}

#[tokio::test]
async fn the_budget_is_shared_and_enforced() {
    let mounted = Mounted::plain(
        Analyzer::builder()
            .memory_budget(4 * MIB)
            .max_wait(Duration::ZERO),
    );
    let result = mounted.client().await.predict(predict(&vec![0; MIB])).await;
    assert_error(result, Code::ResourceExhausted, "REQUEST_TOO_LARGE");

    let (_response, mut upload) = Raw::connect(&mounted.address)
        .await
        .open(raw::PREDICT, &[])
        .await;
    upload
        .send_data(raw::prefix(false, 3 * MIB).into(), false)
        .unwrap();
    mounted.until(|used| used > 3 * MIB).await;
    let result = mounted
        .client()
        .await
        .predict(predict(&vec![0; MIB / 8]))
        .await;
    assert_error(result, Code::Unavailable, "OVERLOADED");
}

#[tokio::test]
async fn a_reader_that_stops_is_cut_by_the_stall_timeout() {
    let mounted = Mounted::plain(Analyzer::builder().stall_timeout(Duration::from_secs(1)));
    let stream = mounted.client().await.trace(long_trace(100)).await.unwrap();
    mounted.until(|used| used == 0).await;
    assert_error(
        drain(stream.into_inner()).await.1,
        Code::Unavailable,
        "STALLED",
    );
}

#[tokio::test]
async fn a_reader_that_stops_is_cut_by_its_deadline() {
    let mounted = Mounted::plain(Analyzer::builder());
    let client = Raw::with_window(&mounted.address, 1 << 16).await;
    let body = framed(&trace(&[1; 30_000], 100));
    let response = client
        .send(raw::TRACE, &[("grpc-timeout", "2S")], body)
        .await;
    mounted.until(|used| used > 0).await;
    mounted.until(|used| used == 0).await;
    assert_error(
        raw::discard(response).await,
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
    );
}

#[tokio::test]
async fn its_own_server_has_the_settings_and_keeps_deadlines_under_a_slow_layer() {
    let (mounted, incoming) = Mounted::bind(Analyzer::builder());
    let (counter, calls) = watch::channel(0);
    let slow = layer_fn(move |routes: tonic::service::Routes| {
        let counter = counter.clone();
        service_fn(move |request: http::Request<Body>| {
            counter.send_modify(|calls| *calls += 1);
            let routes = routes.clone();
            async move {
                tokio::time::sleep(Duration::from_millis(20)).await;
                routes.oneshot(request).await
            }
        })
    });
    let router = mounted
        .analyzer
        .server()
        .layer(slow)
        .add_service(mounted.analyzer.clone());
    tokio::spawn(router.serve_with_incoming(incoming));

    let client = Raw::connect(&mounted.address).await;
    let (response, _upload) = client.open(raw::PREDICT, &[("grpc-timeout", "300m")]).await;
    assert_error(
        soon(raw::discard(response)).await,
        Code::DeadlineExceeded,
        "DEADLINE_EXCEEDED",
    );
    assert_eq!(
        (*calls.borrow(), client.0.current_max_send_streams()),
        (1, 128)
    );
}

#[test]
fn a_limit_out_of_range_is_named() {
    for (limits, name) in [
        (Analyzer::builder().max_numbers(0), "max_numbers"),
        (Analyzer::builder().max_numbers(1 << 31), "max_numbers"),
        (Analyzer::builder().memory_budget(MIB - 1), "memory_budget"),
        (
            Analyzer::builder().memory_budget(usize::MAX),
            "memory_budget",
        ),
        (Analyzer::builder().max_wait(Duration::MAX), "max_wait"),
        (
            Analyzer::builder().stall_timeout(Duration::ZERO),
            "stall_timeout",
        ),
        (
            Analyzer::builder().stall_timeout(Duration::MAX),
            "stall_timeout",
        ),
    ] {
        assert!(limits.build().unwrap_err().to_string().starts_with(name));
    }
}
