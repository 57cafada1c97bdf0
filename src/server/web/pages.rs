//! What a GET can have: the analysis board's files, and `/healthz`. They need no token.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};
use axum::{Router, extract::Path, routing::get};
use http::StatusCode;
use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use include_dir::{Dir, include_dir};

use crate::server::routes::Standard;

static BOARD: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/board");

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

pub(super) fn router(standard: Arc<Standard>) -> Router {
    let health = async move || match standard.poll_health().await {
        true => (StatusCode::OK, "SERVING\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n"),
    };
    Router::new()
        .route(
            "/",
            get(async || file("index.html", "text/html; charset=utf-8")),
        )
        .route("/board/{name}", get(asset))
        .route("/healthz", get(health))
}

async fn asset(Path(name): Path<String>) -> Response {
    match name.rsplit('.').next() {
        Some("js") => file(&name, "text/javascript; charset=utf-8"),
        Some("css") => file(&name, "text/css; charset=utf-8"),
        Some("svg") => file(&name, "image/svg+xml"),
        _ => StatusCode::NOT_FOUND.into_response(),
    }
}

fn file(name: &str, content_type: &'static str) -> Response {
    let headers = [
        (CONTENT_TYPE, content_type),
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The files are small, and those of two releases must not be mixed.
        (CACHE_CONTROL, "no-cache"),
    ];
    let found = BOARD.get_file(name).map(|file| (headers, file.contents()));
    found.ok_or(StatusCode::NOT_FOUND).into_response()
}
