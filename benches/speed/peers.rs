//! The other processes of a benchmark: this program again, in a role.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use game_analyzer::proto::game_analyzer_server::{GameAnalyzer, GameAnalyzerServer};
use game_analyzer::proto::{
    BatchPredictRequest, BatchPredictResponse, ExportRequest, ExportResponse, PredictRequest,
    PredictResponse, TraceRequest, TraceResponse,
};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio::process::{Child, Command};
use tonic::codegen::BoxStream;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status};

use crate::requests::{ROWS, export_request, predict_request, small_games, trace_request};
use crate::support::raw::{self, Raw};
use crate::support::{Client, collect};

pub const FLAG: &str = "--role";
/// A peer stops by itself, should its parent die without killing it.
const LIFETIME: Duration = Duration::from_secs(120);

/// Killed when dropped.
pub struct Peer {
    /// The line that it printed once it was ready.
    pub greeting: String,
    _child: Child,
}

impl Peer {
    pub async fn start(role: &str) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let mut child = command
            .args([FLAG, role])
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let greeting = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next_line()
            .await;
        Self {
            greeting: greeting.unwrap().unwrap(),
            _child: child,
        }
    }
}

pub fn play(role: &str) {
    let (role, argument) = role
        .split_once(':')
        .map(|(role, rest)| (role.to_owned(), rest.to_owned()))
        .unwrap();
    std::thread::spawn(move || match &*role {
        "stock" => stock_server(ReadyMade::default()),
        "replay" => stock_server(record(&argument)),
        "bare" => bare_server(argument.into()),
        "large" => large_calls(&argument),
        _ => spin(),
    });
    std::thread::sleep(LIFETIME);
}

fn spin() {
    println!("ready");
    for count in 0u64.. {
        std::hint::black_box(count);
    }
}

#[tokio::main(flavor = "current_thread")]
async fn large_calls(address: &str) {
    let (client, body) = (Raw::connect(address).await, predict_request(10_000_000));
    println!("ready");
    loop {
        client.call(raw::PREDICT, &[], body.clone()).await.unwrap();
    }
}

/// Reads any request over HTTP/1.1, and sends `reply` as JSON. No handler could do less.
#[tokio::main]
async fn bare_server(reply: Bytes) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("{}", listener.local_addr().unwrap());
    loop {
        let (socket, reply) = (listener.accept().await.unwrap().0, reply.clone());
        socket.set_nodelay(true).unwrap();
        let service = service_fn(move |request: http::Request<Incoming>| {
            let response = http::Response::builder().header("content-type", "application/json");
            let response = response.body(Full::new(reply.clone()));
            async { request.collect().await.map(|_| response.unwrap()) }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

/// A service that does no work: it predicts nothing, and sends these.
#[derive(Default)]
struct ReadyMade {
    batch: BatchPredictResponse,
    trace: Arc<[TraceResponse]>,
    export: Arc<[ExportResponse]>,
}

fn replay<T: Clone + Send + Sync + 'static>(responses: &Arc<[T]>) -> Response<BoxStream<T>> {
    let responses = Arc::clone(responses);
    let stream = tokio_stream::iter((0..responses.len()).map(move |i| Ok(responses[i].clone())));
    Response::new(Box::pin(stream))
}

#[tonic::async_trait]
impl GameAnalyzer for ReadyMade {
    async fn predict(
        &self,
        _: Request<PredictRequest>,
    ) -> Result<Response<PredictResponse>, Status> {
        Ok(Response::new(PredictResponse::default()))
    }

    async fn batch_predict(
        &self,
        _: Request<BatchPredictRequest>,
    ) -> Result<Response<BatchPredictResponse>, Status> {
        Ok(Response::new(self.batch.clone()))
    }

    async fn trace(
        &self,
        _: Request<TraceRequest>,
    ) -> Result<Response<BoxStream<TraceResponse>>, Status> {
        Ok(replay(&self.trace))
    }

    async fn export(
        &self,
        _: Request<ExportRequest>,
    ) -> Result<Response<BoxStream<ExportResponse>>, Status> {
        Ok(replay(&self.export))
    }
}

/// A real server's replies. `argument` is `export:ADDRESS`, `results:ADDRESS`, or `BATCH_SIZE:ADDRESS` for a trace.
#[tokio::main(flavor = "current_thread")]
async fn record(argument: &str) -> ReadyMade {
    let (stream, address) = argument.split_once(':').unwrap();
    let mut client = Client::connect(format!("http://{address}")).await.unwrap();
    let mut service = ReadyMade::default();
    match stream.parse() {
        Ok(batch_size) => {
            service.trace = collect(client.trace(trace_request(batch_size)).await)
                .await
                .into()
        }
        Err(_) if stream == "results" => {
            let (batch, export) = small_games();
            service.batch = client.batch_predict(batch).await.unwrap().into_inner();
            service.export = collect(client.export(export).await).await.into();
        }
        Err(_) => {
            service.export = collect(client.export(export_request(ROWS)).await)
                .await
                .into()
        }
    }
    service
}

#[tokio::main]
async fn stock_server(service: ReadyMade) {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())
        .unwrap()
        .with_nodelay(Some(true));
    println!("{}", incoming.local_addr().unwrap());
    let service = GameAnalyzerServer::new(service).max_decoding_message_size(usize::MAX);
    Server::builder()
        .serve_with_incoming(service, incoming)
        .await
        .unwrap();
}
