//! What browsers and plain HTTP clients need: gRPC-Web, CORS and the pages.
//! Connect needs nothing here, since the service speaks it.

mod grpc_web;
mod pages;

use std::{net::SocketAddr, time::Duration};

use http::{HeaderValue, Method};
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

pub(super) use self::grpc_web::{is_grpc_web, translate_grpc_web};
pub(super) use self::pages::{bare, metrics_page, page};

/// Chromium keeps a preflight's answer no longer.
const PREFLIGHT_AGE: Duration = Duration::from_hours(2);

pub(super) fn announce(address: SocketAddr, scheme: &str) {
    let host = match address.ip().is_unspecified() {
        true => format!("localhost:{}", address.port()),
        false => address.to_string(),
    };
    tracing::info!("the analysis board is at {scheme}://{host}/");
}

pub(super) fn cors(origins: &[HeaderValue]) -> Option<CorsLayer> {
    let allowed = match origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(origins.to_vec()),
    };
    let cors = CorsLayer::new()
        .allow_origin(allowed)
        .allow_methods([Method::GET, Method::POST])
        // A wildcard would not cover `authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(Any)
        .max_age(PREFLIGHT_AGE);
    (!origins.is_empty()).then_some(cors)
}
