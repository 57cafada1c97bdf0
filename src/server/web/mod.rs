//! The layer that gives browsers and plain HTTP clients their way in: gRPC-Web, CORS and the pages.
//! Connect needs nothing here, since the service speaks it.

mod pages;

use std::task::{Context, Poll};
use std::{convert::Infallible, net::SocketAddr, sync::Arc, time::Duration};

use axum::routing::any_service;
use futures_util::future::{BoxFuture, Either, TryFutureExt};
use http::{HeaderValue, Method, Request, Response, Version, header::CONTENT_TYPE};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, ServiceExt, service_fn};
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

use super::routes::Standard;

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
        let grpc = inner.clone();
        let call = service_fn(move |request: Request<axum::body::Body>| {
            let (inner, request) = (inner.clone(), request.map(Body::new));
            // tonic-web refuses whatever else comes over HTTP/1.1.
            match grpc_subtype(&request) {
                Some(_) => Either::Left(GrpcWebLayer::new().layer(inner).oneshot(request)),
                None => Either::Right(inner.oneshot(request)),
            }
        });
        let mut rest = pages::router(Arc::clone(&self.standard))
            .route("/{service}/{method}", any_service(call));
        if !self.cors_origins.is_empty() {
            rest = rest.layer(cors(&self.cors_origins));
        }
        Web { grpc, rest }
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

/// What follows `application/grpc` in the content type.
fn grpc_subtype(request: &Request<Body>) -> Option<&[u8]> {
    let content_type = request.headers().get(CONTENT_TYPE)?;
    content_type.as_bytes().strip_prefix(b"application/grpc")
}

#[derive(Clone)]
pub(super) struct Web<S> {
    /// Plain gRPC goes straight here, and pays nothing for the rest.
    grpc: S,
    rest: axum::Router,
}

impl<S> Service<Request<Body>> for Web<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Either<S::Future, BoxFuture<'static, Result<Response<Body>, Infallible>>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.grpc.poll_ready(cx)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let is_grpc = grpc_subtype(&request).is_some_and(|rest| !rest.starts_with(b"-web"));
        if is_grpc && request.version() == Version::HTTP_2 {
            return Either::Left(self.grpc.call(request));
        }
        let response = self.rest.call(request);
        Either::Right(Box::pin(
            response.map_ok(|response| response.map(Body::new)),
        ))
    }
}
