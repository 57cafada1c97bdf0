//! Which sites' pages may call the server.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header::ORIGIN};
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
#[derive(Clone)]
pub(crate) enum Cors {
    Any,
    Named(Vec<HeaderValue>),
    /// Their pages may also send cookies, or whatever else a proxy's login needs.
    NamedWithCredentials(Vec<HeaderValue>),
}

/// Whether a GET comes from the page of a site that is not allowed.
///
/// A browser asks before it sends a call by POST. A GET it sends at once, and only hides the reply.
pub(in crate::server) fn is_from_other_site(headers: &HeaderMap, cors: Option<&Cors>) -> bool {
    let origin = headers.get(ORIGIN);
    let is_foreign = match headers.get("sec-fetch-site") {
        Some(site) => site != "same-origin" && site != "none",
        // Over plain HTTP beyond loopback, this is all that browsers tell.
        None => origin.is_some(),
    };
    let is_link = (headers.get("sec-fetch-dest")).is_some_and(|it| it == "document");
    let is_allowed = cors.is_some_and(|cors| match cors {
        Cors::Any => true,
        Cors::Named(sites) | Cors::NamedWithCredentials(sites) => {
            origin.is_some_and(|it| sites.contains(it))
        }
    });
    is_foreign && !is_link && !is_allowed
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
