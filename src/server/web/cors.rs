//! Lets other sites' pages call the server.

use std::time::Duration;

use http::{HeaderName, HeaderValue, Method};
use tower_http::cors::{AllowHeaders, AllowOrigin, Any, CorsLayer};

/// Chromium keeps a preflight's answer no longer.
const PREFLIGHT_AGE: Duration = Duration::from_hours(2);
/// The headers of a response that clients read. With credentials, browsers take no wildcard for them.
const EXPOSED: [&str; 11] = [
    "accept-encoding",
    "connect-accept-encoding",
    "connect-content-encoding",
    "grpc-accept-encoding",
    "grpc-encoding",
    "grpc-message",
    "grpc-retry-pushback-ms",
    "grpc-status",
    "grpc-status-details-bin",
    "retry-after",
    "www-authenticate",
];

/// The sites that are allowed.
pub(crate) enum Cors {
    Any,
    Named(Vec<HeaderValue>),
    /// Their pages may also send cookies, or whatever else a proxy's login needs.
    NamedWithCredentials(Vec<HeaderValue>),
}

impl Cors {
    pub(in crate::server) fn layer(&self) -> CorsLayer {
        let cors = CorsLayer::new()
            .allow_methods([Method::GET, Method::POST])
            // A wildcard would not cover `authorization`.
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(Any)
            .max_age(PREFLIGHT_AGE);
        match self {
            Self::Any => cors.allow_origin(AllowOrigin::any()),
            Self::Named(origins) => cors.allow_origin(origins.clone()),
            Self::NamedWithCredentials(origins) => (cors.allow_origin(origins.clone()))
                .allow_credentials(true)
                .expose_headers(EXPOSED.map(HeaderName::from_static)),
        }
    }
}
