//! What browsers and plain HTTP clients need: gRPC-Web, CORS, the pages and OpenAPI.
//! Connect and plain streams need nothing here, since the service speaks them.

mod cors;
mod grpc_web;
pub(super) mod openapi;
mod pages;

use std::net::SocketAddr;

pub(crate) use self::cors::Cors;
pub(super) use self::grpc_web::translate_grpc_web;
pub(super) use self::pages::{bare, json_page, metrics_page, page};

pub(super) fn announce(address: SocketAddr, scheme: &str) {
    let host = match address.ip().is_unspecified() {
        true => format!("localhost:{}", address.port()),
        false => address.to_string(),
    };
    tracing::info!("the analysis board is at {scheme}://{host}/");
}
