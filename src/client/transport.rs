//! The channel, as one call's stubs see it: it adds the headers and the deadline, and finds a replica.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::{collections::HashMap, mem};

use futures_util::{FutureExt, future::BoxFuture};
use http::{HeaderMap, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use tokio::time::Instant;
use tonic::{Code, Status, body::Body, transport::Channel};
use tonic_types::{ErrorDetails, StatusExt};
use tower::{BoxError, Service, ServiceExt};

use super::error::{PROXYS_REFUSAL, caused};
use super::headers::{Credentials, Headers, Token};
use super::{connection::Replica, replicas::Replicas};
use crate::api::proto::game_analyzer_client::GameAnalyzerClient;

/// `grpc-timeout` has at most eight digits.
const MAX_TIMEOUT_MS: u128 = 99_999_999;

pub(crate) type Stub = GameAnalyzerClient<Transport>;

/// What a client's calls share.
pub(super) struct Shared {
    pub(super) route: Route,
    pub(super) credentials: Credentials,
    /// Until then, a broken connection more likely means a wrong port or certificate than a restart.
    pub(super) has_been_answered: AtomicBool,
}

pub(super) enum Route {
    Own(Replicas),
    Given(Channel),
}

#[derive(Clone)]
pub(crate) struct Transport(pub(super) Arc<Call>);

pub(super) struct Call {
    pub(super) shared: Arc<Shared>,
    pub(super) headers: Headers,
    pub(super) deadline: Option<Instant>,
    pub(super) history: Mutex<History>,
}

/// What a call's next attempt must know of those before it.
#[derive(Default)]
pub(super) struct History {
    /// Where they have failed, since the latest pause or progress.
    pub(super) failed: Vec<Replica>,
    /// The latest one's replica and token, if it had them.
    pub(super) replica: Option<Replica>,
    pub(super) token: Option<String>,
    /// The server's refusal of that token, until the next has been asked for.
    pub(super) refusal: Option<Status>,
}

impl Service<Request<Body>> for Transport {
    type Response = Response<Body>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, Self::Error>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Self::Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let call = Arc::clone(&self.0);
        async move { call.send(request).await }.boxed()
    }
}

impl Call {
    async fn send(&self, mut request: Request<Body>) -> Result<Response<Body>, BoxError> {
        request.headers_mut().extend(self.headers().await?);
        let (channel, connection) = match &self.shared.route {
            Route::Given(channel) => (channel.clone(), None),
            Route::Own(replicas) => {
                let mut failed = mem::take(&mut self.history.lock().unwrap().failed);
                let chosen = replicas.choose(&mut failed).await;
                let mut history = self.history.lock().unwrap();
                history.failed = failed;
                history.replica = chosen.as_ref().ok().map(|it| it.replica);
                let connection = chosen?;
                *request.uri_mut() = format!("{}{}", connection.prefix, request.uri()).parse()?;
                (connection.channel()?, Some(connection))
            }
        };
        // Rounded up, so that it is never zero.
        let left = (self.deadline).map(|end| (end - Instant::now()).as_millis() + 1);
        if let Some(left) = left.filter(|&left| left <= MAX_TIMEOUT_MS) {
            (request.headers_mut()).insert("grpc-timeout", format!("{left}m").try_into()?);
        }
        let response = channel.oneshot(request).await?;
        if response.headers().contains_key("grpc-status") {
            return Ok(response);
        }
        if response.status() != StatusCode::OK || !is_grpc(&response) {
            return Err(not_grpc(response.status()).into());
        }
        self.shared.has_been_answered.store(true, Relaxed);
        // The call counts on its connection while its body lasts.
        let hold = move |error| {
            let _ = &connection;
            error
        };
        Ok(response.map(|body| Body::new(body.map_err(hold))))
    }

    /// Fails as the caller's function does, or with the refusal of a token that has not changed.
    async fn headers(&self) -> Result<HeaderMap, Status> {
        let (previous, refusal) = {
            let mut history = self.history.lock().unwrap();
            (history.token.take(), history.refusal.take())
        };
        let credentials = &self.shared.credentials;
        let token = match &credentials.token {
            None => None,
            Some(Token::Fixed(token)) => Some(token.clone()),
            Some(Token::Asked(ask)) => Some(
                ask()
                    .await
                    .map_err(|cause| caused(Code::Unauthenticated, "there is no token", cause))?,
            ),
        };
        if let Some(refusal) = refusal.filter(|_| token == previous) {
            return Err(refusal);
        }
        let asked = Vec::from_iter(credentials.ask_headers.iter().flat_map(|ask| ask()));
        let all = credentials
            .headers
            .iter()
            .chain(&asked)
            .chain(&self.headers);
        let headers = credentials.compose(token.as_deref(), all)?;
        self.history.lock().unwrap().token = token;
        Ok(headers)
    }
}

fn is_grpc(response: &Response<Body>) -> bool {
    let kind = response.headers().get(header::CONTENT_TYPE);
    kind.is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"))
}

/// Such a reply comes from a proxy, or from some other server. Its page would be taken for a message.
///
/// The codes are those of gRPC's `http-grpc-status-mapping.md`, but for 413.
fn not_grpc(http: StatusCode) -> Status {
    let no_server =
        "what answered is no gRPC server; check the server's address, and the routes of any proxy";
    let (code, advice) = match http.as_u16() {
        400 => (
            Code::Internal,
            "a proxy cannot read the request; check its headers, and whether the port wants TLS",
        ),
        401 => (Code::Unauthenticated, "a proxy wants other credentials"),
        403 => (Code::PermissionDenied, "a proxy forbids the call"),
        404 => (Code::Unimplemented, no_server),
        413 => (
            Code::ResourceExhausted,
            "a proxy refuses so large a request; raise its limit, which in nginx is client_max_body_size",
        ),
        429 => (Code::Unavailable, "a proxy limits the rate of calls"),
        502..=504 => (
            Code::Unavailable,
            "a proxy cannot reach the server; check that the server runs, and that the proxy speaks gRPC to it",
        ),
        _ => (Code::Unknown, no_server),
    };
    let message = format!("HTTP {http}: {advice}");
    if http == StatusCode::PAYLOAD_TOO_LARGE {
        let details = ErrorDetails::with_error_info("REQUEST_TOO_LARGE", "", HashMap::new());
        return Status::with_error_details(code, message, details);
    }
    let mut status = Status::new(code, message);
    if !http.is_server_error() {
        (status.metadata_mut()).insert(PROXYS_REFUSAL, http.as_u16().into());
    }
    status
}
