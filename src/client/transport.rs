//! The channel, as the stubs see it: it adds the token and the deadline, and notices a server's answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use http::{HeaderValue, Request, Response, StatusCode, header};
use tokio::time::Instant;
use tonic::{Code, Status, body::Body, transport::Channel};
use tower::Service;

use crate::api::proto::game_analyzer_client::GameAnalyzerClient;

/// `grpc-timeout` has at most eight digits.
const MAX_TIMEOUT_MS: u128 = 99_999_999;

pub(crate) type Stub = GameAnalyzerClient<Transport>;

#[derive(Clone)]
pub(crate) struct Transport {
    channel: Channel,
    bearer: Option<HeaderValue>,
    deadline: Option<Instant>,
    has_been_answered: Arc<AtomicBool>,
}

impl Transport {
    pub(super) fn new(channel: Channel, bearer: Option<HeaderValue>) -> Self {
        Self {
            channel,
            bearer,
            deadline: None,
            has_been_answered: Arc::default(),
        }
    }

    pub(super) fn stub(&self, deadline: Option<Instant>) -> Stub {
        GameAnalyzerClient::new(Self {
            deadline,
            ..self.clone()
        })
    }

    /// Until then, a broken connection more likely means a wrong port or certificate than a restart.
    pub(crate) fn has_been_answered(&self) -> bool {
        self.has_been_answered.load(Ordering::Relaxed)
    }

    pub(super) fn note_answer(&self) {
        self.has_been_answered.store(true, Ordering::Relaxed);
    }
}

impl Service<Request<Body>> for Transport {
    type Response = Response<Body>;
    type Error = tonic::transport::Error;
    type Future = BoxFuture<'static, Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, context: &mut Context) -> Poll<Result<(), Self::Error>> {
        self.channel.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let headers = request.headers_mut();
        if let Some(bearer) = &self.bearer {
            headers.insert(header::AUTHORIZATION, bearer.clone());
        }
        // Rounded up, so that it is never zero.
        let left = self
            .deadline
            .map(|end| (end - Instant::now()).as_millis() + 1);
        let left = left.filter(|&left| left <= MAX_TIMEOUT_MS);
        if let Some(Ok(value)) = left.map(|left| format!("{left}m").try_into()) {
            headers.insert("grpc-timeout", value);
        }
        let this = self.clone();
        let inspect = move |response: Response<Body>| {
            if response.headers().contains_key("grpc-status") {
                return response;
            }
            if response.status() != StatusCode::OK || !is_grpc(&response) {
                return not_grpc(response.status()).into_http();
            }
            this.note_answer();
            response
        };
        self.channel.call(request).map_ok(inspect).boxed()
    }
}

fn is_grpc(response: &Response<Body>) -> bool {
    let kind = response.headers().get(header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

/// Such a reply comes from a proxy, or from some other server. Its page would be taken for a message.
fn not_grpc(status: StatusCode) -> Status {
    let (code, advice) = match status.as_u16() {
        413 => (
            Code::ResourceExhausted,
            "a proxy refuses so large a request; raise its limit, which in nginx is client_max_body_size",
        ),
        502..=504 => (
            Code::Unavailable,
            "a proxy cannot reach the server; check that the server runs, and that the proxy speaks gRPC to it",
        ),
        _ => (
            Code::FailedPrecondition,
            "what answered is no gRPC server; check the server's address, and the routes of any proxy",
        ),
    };
    Status::new(code, format!("HTTP {status}: {advice}"))
}
