//! gRPC-Web, which `tonic-web` translates to gRPC and back.

use std::convert::Infallible;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, Response};
use http_body_util::BodyExt;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, ServiceExt};

use crate::service::Copies;

const BINARY: [&str; 2] = ["application/grpc-web", "application/grpc-web+proto"];
const TEXT: [&str; 2] = [
    "application/grpc-web-text",
    "application/grpc-web-text+proto",
];

/// tonic-web would refuse any other request over HTTP/1.1, and give no cause.
pub(super) fn is_spoken(request: &Request<Body>) -> bool {
    let named = request.headers().get(CONTENT_TYPE);
    named.is_some_and(|named| BINARY.iter().chain(&TEXT).any(|known| named == known))
}

pub(super) async fn call<S>(
    grpc: S,
    mut request: Request<Body>,
) -> Result<Response<Body>, Infallible>
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible>,
{
    let translator = GrpcWebLayer::new().layer(grpc);
    let accepted = request.headers().get(ACCEPT);
    if !accepted.is_some_and(|accepted| TEXT.iter().any(|text| accepted == text)) {
        return translator.oneshot(request).await;
    }
    // A reply in text is a copy in base64.
    let copies = Copies::default();
    request.extensions_mut().insert(copies.clone());
    let charged = |body: Body| body.map_frame(move |frame| frame.map_data(|it| copies.charge(it)));
    let response = translator.oneshot(request).await?;
    Ok(response.map(charged).map(Body::new))
}
