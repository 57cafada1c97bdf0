//! gRPC-Web, which `tonic-web` translates to gRPC and back.

use std::sync::Weak;

use futures_util::{FutureExt, future::BoxFuture};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, Response};
use http_body_util::BodyExt;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, service_fn};

use crate::{admission::Account, service};

const BINARY: [&str; 2] = ["application/grpc-web", "application/grpc-web+proto"];
const TEXT: [&str; 2] = [
    "application/grpc-web-text",
    "application/grpc-web-text+proto",
];

/// tonic-web would refuse any other request over HTTP/1.1, and give no cause.
pub(in crate::server) fn is_grpc_web(request: &Request<Body>) -> bool {
    let named = request.headers().get(CONTENT_TYPE);
    named.is_some_and(|named| BINARY.iter().chain(&TEXT).any(|known| named == known))
}

pub(in crate::server) fn translate_grpc_web(
    request: Request<Body>,
    grpc: impl Fn(Request<Body>) -> BoxFuture<'static, Response<Body>>,
) -> BoxFuture<'static, Response<Body>> {
    let accepted = request.headers().get(ACCEPT);
    let is_text = accepted.is_some_and(|accepted| TEXT.iter().any(|text| accepted == text));
    let mut translator = GrpcWebLayer::new().layer(service_fn(|it| grpc(it).never_error()));
    Box::pin(translator.call(request).map(move |Ok(response)| {
        // A reply in text is a copy in base64.
        match response.extensions().get::<Weak<Account>>().cloned() {
            Some(account) if is_text => response.map(|body| {
                let charge = move |copy| service::charge(account.upgrade().as_ref(), copy);
                Body::new(body.map_frame(move |frame| frame.map_data(&charge)))
            }),
            _ => response,
        }
    }))
}
