//! Which sites' pages may call the server.

use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue, Method, header::ORIGIN};
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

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

#[derive(Clone)]
pub(crate) struct Cors {
    /// Those that are allowed. `*` stands for all.
    pub(crate) sites: Vec<HeaderValue>,
    /// Their pages may also send cookies, or whatever else a proxy's login needs. Never with `*`.
    pub(crate) credentials: bool,
}

impl Cors {
    pub(crate) fn allows_any(&self) -> bool {
        self.sites.iter().any(|site| site == "*")
    }

    /// Whether a GET comes from the page of a site that is not allowed.
    ///
    /// A browser asks before it sends a call by POST. A GET it sends at once, and only hides the reply.
    pub(in crate::server) fn is_from_other_site(&self, headers: &HeaderMap) -> bool {
        let origin = headers.get(ORIGIN);
        let is_foreign = match headers.get("sec-fetch-site") {
            Some(site) => site != "same-origin" && site != "none",
            // Over plain HTTP beyond loopback, this is all that browsers tell.
            None => origin.is_some(),
        };
        let is_link = (headers.get("sec-fetch-dest")).is_some_and(|it| it == "document");
        let is_allowed = self.allows_any() || origin.is_some_and(|it| self.sites.contains(it));
        is_foreign && !is_link && !is_allowed
    }

    /// `None` if no site is allowed.
    pub(in crate::server) fn layer(&self) -> Option<CorsLayer> {
        let cors = CorsLayer::new()
            .allow_methods([Method::GET, Method::POST])
            // A wildcard would not cover `authorization`.
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(Any)
            .max_age(PREFLIGHT_AGE);
        (!self.sites.is_empty()).then(|| match self.credentials {
            false if self.allows_any() => cors.allow_origin(Any),
            false => cors.allow_origin(self.sites.clone()),
            true => (cors.allow_origin(self.sites.clone()))
                .allow_credentials(true)
                .expose_headers(EXPOSED.map(HeaderName::from_static)),
        })
    }
}
