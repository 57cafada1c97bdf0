//! The layer that gives browsers and plain HTTP clients their way in: gRPC-Web, CORS and the pages.
//! Connect needs nothing here, since the service speaks it.

mod grpc_web;
mod pages;

use std::task::{Context, Poll};
use std::{convert::Infallible, net::SocketAddr, sync::Arc, time::Duration};

use axum::routing::{any_service, post_service};
use futures_util::future::{self, BoxFuture, Either, FutureExt, TryFutureExt};
use http::{HeaderValue, Method, Request, Response, StatusCode, Version};
use http_body_util::BodyExt;
use tonic::body::Body;
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

use super::routes::Standard;
use crate::service::{Connection, NotACall, Protocol, type_starts_with};

/// Chromium keeps a preflight's answer no longer.
const PREFLIGHT_AGE: Duration = Duration::from_hours(2);

pub(super) fn announce(address: SocketAddr, scheme: &str) {
    let host = match address.ip().is_unspecified() {
        true => format!("localhost:{}", address.port()),
        false => address.to_string(),
    };
    tracing::info!("the analysis board is at {scheme}://{host}/");
}

pub(super) struct WebLayer {
    pub(super) standard: Arc<Standard>,
    pub(super) cors_origins: Vec<HeaderValue>,
}

impl<S> Layer<S> for WebLayer
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
    S: Clone + Send + Sync + 'static,
    S::Future: Send,
{
    type Service = Web<S>;

    fn layer(&self, inner: S) -> Web<S> {
        let direct = inner.clone();
        let call = service_fn(move |request: Request<axum::body::Body>| {
            let request = request.map(Body::new);
            if grpc_web::is_spoken(&request) {
                grpc_web::call(inner.clone(), request).boxed()
            } else if is_grpc(&request) {
                future::ok(NotACall::needs_http2("gRPC").into_response()).boxed()
            } else {
                inner.clone().oneshot(request).boxed()
            }
        });
        let mut rest = pages::router(Arc::clone(&self.standard))
            .route("/{service}/{method}", any_service(call.clone()))
            .fallback_service(post_service(call).fallback(StatusCode::NOT_FOUND));
        let has_cors = !self.cors_origins.is_empty();
        if has_cors {
            rest = rest.layer(cors(&self.cors_origins));
        }
        Web {
            direct,
            rest,
            has_cors,
        }
    }
}

fn cors(origins: &[HeaderValue]) -> CorsLayer {
    let allowed = match origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(origins.to_vec()),
    };
    CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        // A wildcard would not cover `authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(Any)
        .max_age(PREFLIGHT_AGE)
}

fn is_grpc(request: &Request<Body>) -> bool {
    let headers = request.headers();
    type_starts_with(headers, "application/grpc")
        && !type_starts_with(headers, "application/grpc-web")
}

/// Its connection counts as in use for as long as the body is read, even if only to be thrown away.
fn hold_connection(request: Request<Body>) -> Request<Body> {
    let connection = request.extensions().get::<Arc<Connection>>();
    let token = connection.and_then(|it| Some(it.http1_calls.get()?.token()));
    // Unlike `map_frame`, this keeps the body's length.
    request.map(|body| {
        Body::new(body.map_err(move |error| {
            let _held = &token;
            error
        }))
    })
}

#[derive(Clone)]
pub(super) struct Web<S> {
    /// Calls that need no translation and no CORS go straight here.
    direct: S,
    rest: axum::Router,
    has_cors: bool,
}

impl<S> Service<Request<Body>> for Web<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Either<S::Future, BoxFuture<'static, Result<Response<Body>, Infallible>>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.direct.poll_ready(cx)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if request.version() == Version::HTTP_2 && is_grpc(&request) {
            return Either::Left(self.direct.call(request));
        }
        if !self.has_cors && Protocol::of(&request).is_ok_and(|it| it != Protocol::Grpc) {
            return Either::Left(self.direct.call(hold_connection(request)));
        }
        let response = self.rest.call(hold_connection(request));
        Either::Right(Box::pin(
            response.map_ok(|response| response.map(Body::new)),
        ))
    }
}
