//! What a GET can have: the analysis board's files, `/healthz`, `/metrics` and `/openapi.json`.

use bytes::Bytes;
use http::header::{
    ALLOW, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE,
    X_CONTENT_TYPE_OPTIONS,
};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use http_body_util::Full;
use include_dir::{Dir, include_dir};
use tonic::body::Body;

use crate::server::health::{self, Health};
use crate::server::telemetry::Metrics;

static BOARD: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/board");

const TEXT: &str = "text/plain; charset=utf-8";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

/// Those that need no token. `None` if the path is not of one.
pub(in crate::server) fn page(request: &Request<Body>, health: &Health) -> Option<Response<Body>> {
    Some(match request.uri().path() {
        "/" => get(request, || file("index.html", "text/html; charset=utf-8")),
        health::PAGE => get(request, || match health.poll() {
            true => content(StatusCode::OK, TEXT, "SERVING\n"),
            false => content(StatusCode::SERVICE_UNAVAILABLE, TEXT, "NOT_SERVING\n"),
        }),
        path => {
            let name = path.strip_prefix("/board/");
            let name = name.filter(|name| !name.is_empty() && !name.contains('/'))?;
            get(request, || match name.rsplit('.').next() {
                Some("js") => file(name, "text/javascript; charset=utf-8"),
                Some("css") => file(name, "text/css; charset=utf-8"),
                Some("svg") => file(name, "image/svg+xml"),
                _ => bare(StatusCode::NOT_FOUND),
            })
        }
    })
}

/// All that the metrics port has.
pub(in crate::server) fn metrics_page(
    request: &Request<Body>,
    metrics: &Metrics,
) -> Response<Body> {
    match request.uri().path() {
        "/metrics" => get(request, || match metrics.text() {
            Ok(text) => content(StatusCode::OK, prometheus::TEXT_FORMAT, text),
            Err(_) => bare(StatusCode::INTERNAL_SERVER_ERROR),
        }),
        _ => bare(StatusCode::NOT_FOUND),
    }
}

/// It may have needed a token, so it is not for shared caches.
pub(in crate::server) fn json_page(request: &Request<Body>, json: &Bytes) -> Response<Body> {
    let mut response = get(request, || {
        content(StatusCode::OK, "application/json", json.clone())
    });
    (response.headers_mut()).insert(CACHE_CONTROL, HeaderValue::from_static("private"));
    response
}

pub(in crate::server) fn bare(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
}

fn get(request: &Request<Body>, page: impl FnOnce() -> Response<Body>) -> Response<Body> {
    match *request.method() {
        Method::GET | Method::HEAD => page(),
        _ => {
            let mut response = bare(StatusCode::METHOD_NOT_ALLOWED);
            (response.headers_mut()).insert(ALLOW, HeaderValue::from_static("GET,HEAD"));
            response
        }
    }
}

fn content(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response<Body> {
    let (mut response, body) = (bare(status), body.into());
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    headers.insert(CONTENT_LENGTH, body.len().into());
    response.map(|_| Body::new(Full::new(body)))
}

fn file(name: &str, kind: &'static str) -> Response<Body> {
    let Some(file) = BOARD.get_file(name) else {
        return bare(StatusCode::NOT_FOUND);
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The files are small, and those of two releases must not be mixed.
        (CACHE_CONTROL, "no-cache"),
    ];
    let mut response = content(StatusCode::OK, kind, file.contents());
    (response.headers_mut()).extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}
