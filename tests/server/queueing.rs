//! Calls queue for memory and compute, and their callers take turns.

use game_analyzer::proto::PredictRequest;
use tokio::task::JoinSet;
use tonic::transport::{ClientTlsConfig, Endpoint};
use tonic::{Code, Request};

use crate::support::certs::{Secrets, TOKENS};
use crate::support::raw::{self, Raw};
use crate::support::uploads::Uploads;
use crate::support::{BUDGET_USED, Client, Server, assert_error, random, raw_part, soon};
use crate::{framed, predict};

const MIB: usize = 1 << 20;
const FOR_MEMORY: &[&str] = &["calls_waiting", "memory"];

/// A server whose 15 MiB for large calls are held until the uploads are dropped.
async fn full_server(flags: &[&str]) -> (Server, Uploads) {
    let server = Server::start(&[&["--memory-budget=16MiB"], flags].concat()).await;
    let blocker = Uploads::steady(&server.address, 14 * MIB).await;
    server
        .until(&[BUDGET_USED], |used| used > (14 * MIB) as f64)
        .await;
    (server, blocker)
}

/// Only one at a time fits a budget of 16 MiB.
fn large() -> PredictRequest {
    predict(&vec![0; 750_000])
}

#[tokio::test]
async fn a_crowd_that_does_not_fit_at_once_is_answered() {
    let server = Server::start(&["--memory-budget=16MiB"]).await;
    let plain = prost::Message::encode_to_vec(&large());
    let sorted = framed(&raw_part(&Vec::from_iter(0..300_000)));
    for (path, body) in [
        (raw::PREDICT, raw::frame(false, &plain)),
        (raw::PREDICT, raw::frame(true, &raw::gzip(&plain))),
        (raw::SOLVE, sorted),
    ] {
        let mut calls = JoinSet::new();
        for _ in 0..16 {
            let client = Raw::connect(&server.address).await;
            let response = client.send(path, &[("grpc-encoding", "gzip")], body.clone());
            calls.spawn(raw::discard(response.await));
        }
        for result in soon(calls.join_all()).await {
            result.unwrap();
        }
    }
    server.idle().await;
    assert!(server.metric(&["waits_total", "memory"]).await > 0.0);
    assert!(server.metric(&["wait_seconds_total", "memory"]).await > 0.0);
    assert_eq!(server.metric(&["calls_waiting"]).await, 0.0);
}

#[tokio::test]
async fn callers_take_turns_at_memory_and_keep_their_own_order() {
    let (server, blocker) = full_server(&[]).await;
    let busy = Raw::connect(&server.address).await;
    let other = Raw::connect(&server.address).await;
    // Only one at a time can upload this.
    let body = raw::frame(false, &raw::field(9, &vec![0; 9 * MIB]));
    let mut calls = JoinSet::new();
    for (place, client) in [&busy, &busy, &busy, &other, &other]
        .into_iter()
        .enumerate()
    {
        let response = client.send(raw::PREDICT, &[], body.clone()).await;
        calls.spawn(async move { raw::discard(response).await.map(|_| place).unwrap() });
        server.until(FOR_MEMORY, |calls| calls > place as f64).await;
    }
    drop(blocker);
    assert_eq!(soon(calls.join_all()).await, [0, 3, 1, 4, 2]);
}

#[tokio::test]
async fn a_smaller_call_passes_a_large_one_without_a_wait() {
    let (server, _blocker) = full_server(&[]).await;
    let mut client = server.client().await;
    let _large = tokio::spawn(async move { client.predict(large()).await });
    server.until(FOR_MEMORY, |calls| calls == 1.0).await;
    let smaller = predict(&vec![0; 10_000]);
    soon(server.client().await.predict(smaller)).await.unwrap();
    assert_eq!(server.metric(&["waits_total"]).await, 0.0);
}

#[tokio::test]
async fn a_wait_ends_at_the_deadline_or_the_longest_wait_before_the_upload() {
    let (server, _blocker) = full_server(&["--max-wait=1s"]).await;
    let client = Raw::connect(&server.address).await;
    let declare = async |headers| {
        let (response, mut upload) = client.open(raw::PREDICT, headers).await;
        upload
            .send_data(raw::prefix(false, 2 * MIB).into(), false)
            .unwrap();
        soon(raw::discard(response)).await
    };
    let (hurried, patient) = tokio::join!(declare(&[("grpc-timeout", "100m")]), declare(&[]));
    assert_error(hurried, Code::DeadlineExceeded, "DEADLINE_EXCEEDED");
    let status = assert_error(patient, Code::Unavailable, "OVERLOADED");
    let pushback = status.metadata().get("grpc-retry-pushback-ms");
    assert_eq!(pushback.unwrap(), "1000");
    assert_eq!(server.metric(FOR_MEMORY).await, 0.0);
}

#[tokio::test]
async fn a_full_queue_refuses_the_caller_that_fills_it() {
    let (server, blocker) = full_server(&[]).await;
    let (greedy, mut flood) = (Raw::connect(&server.address).await, Uploads::default());
    for _ in 0..64 {
        flood.add(&greedy, &[], 2 * MIB, 1).await;
    }
    let mut refusal = async || soon(flood.0.join_next()).await.unwrap().unwrap();
    assert_error(refusal().await, Code::Unavailable, "OVERLOADED");
    let mut client = server.client().await;
    let request = predict(&vec![1 << 30; 300_000]);
    let other = tokio::spawn(async move { client.predict(request).await });
    assert_error(refusal().await, Code::Unavailable, "OVERLOADED");
    assert_eq!(server.metric(FOR_MEMORY).await, 63.0);
    drop((flood, blocker));
    soon(other).await.unwrap().unwrap();
}

/// Queues slow work for each of `busy`. A later call of `other` must pass most of it.
async fn assert_turns(server: &Server, busy: Vec<Client>, mut other: Client) {
    let request = move |token: &str| {
        let mut request = Request::new(PredictRequest {
            algorithm: 5,
            ..predict(&random(5_000))
        });
        let value = format!("Bearer {token}").parse().unwrap();
        request.metadata_mut().insert("authorization", value);
        request
    };
    let (count, mut calls) = (busy.len() as f64, JoinSet::new());
    for mut client in busy {
        calls.spawn(async move { client.predict(request(TOKENS[0])).await.unwrap() });
    }
    server
        .until(&["started_total"], |calls| calls == count)
        .await;
    let before = server.metric(&["handled_total"]).await;
    soon(other.predict(request(TOKENS[1]))).await.unwrap();
    let ahead = server.metric(&["handled_total"]).await - before;
    assert!(count <= cores() as f64 || server.metric(&["waits_total", "compute"]).await > 0.0);
    assert!(ahead <= 8.0 * cores() as f64, "{ahead}");
}

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn crowd() -> usize {
    (32 * cores()).min(128)
}

#[tokio::test]
async fn a_connection_is_a_caller() {
    let server = Server::start(&[]).await;
    let busy = vec![server.client().await; crowd()];
    assert_turns(&server, busy, server.client().await).await;
}

#[tokio::test]
async fn a_token_is_one_caller_on_many_connections() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    let busy = Vec::from_iter((0..crowd()).map(|_| Client::new(server.endpoint().connect_lazy())));
    let other = busy[0].clone();
    assert_turns(&server, busy, other).await;
}

#[tokio::test]
async fn a_certificate_is_one_caller_on_many_connections() {
    let (ours, theirs) = (Secrets::new(), Secrets::new());
    let both = [
        ours.authority().into_inner(),
        theirs.authority().into_inner(),
    ];
    std::fs::write(ours.path("both.pem"), both.concat()).unwrap();
    let server = Server::start(&[
        &ours.flag("tls-cert", "cert.pem"),
        &ours.flag("tls-key", "key.pem"),
        &ours.flag("tls-client-ca", "both.pem"),
    ])
    .await;
    let connect = async |holder: &Secrets| {
        let tls = ClientTlsConfig::new().ca_certificate(ours.authority());
        let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
        let endpoint = endpoint.tls_config(tls.identity(holder.identity()));
        Client::new(endpoint.unwrap().connect().await.unwrap())
    };
    let mut busy = Vec::new();
    for _ in 0..crowd() {
        busy.push(connect(&ours).await);
    }
    assert_turns(&server, busy, connect(&theirs).await).await;
}
