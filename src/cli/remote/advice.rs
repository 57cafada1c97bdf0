//! Says what to do about a failure below gRPC, where the libraries tell only their inner state.

use http::{Response, StatusCode};
use tonic::{Code, Status, body::Body};

use crate::service::Protocol;

/// A reply that is not gRPC's comes from a proxy, or from some other server. Its page would be taken for a message.
pub(super) fn as_status(response: Response<Body>) -> Response<Body> {
    let (status, headers) = (response.status(), response.headers());
    let is_grpc = Protocol::of(headers) == Some(Protocol::Grpc);
    if headers.contains_key("grpc-status") || (is_grpc && status == StatusCode::OK) {
        return response;
    }
    let (code, advice) = match status.as_u16() {
        413 => (
            Code::ResourceExhausted,
            "a proxy refuses so large a request; raise its limit, which in nginx is client_max_body_size",
        ),
        502..=504 => (
            Code::Unavailable,
            "a proxy cannot reach the server; check that the server runs, and that the proxy speaks gRPC to it",
        ),
        _ => (
            Code::FailedPrecondition,
            "what answered is no gRPC server; check --server, and the routes of any proxy",
        ),
    };
    Status::new(code, format!("HTTP {status}: {advice}")).into_http()
}

/// For the innermost `cause` of a connection that broke before any answer.
pub(super) fn for_broken(cause: &str, uses_tls: bool) -> Option<&'static str> {
    let mentions = |signs: &[&str]| signs.iter().any(|sign| cause.contains(sign));
    let was_dropped = mentions(&[
        "broken pipe",
        "Broken pipe",
        "reset",
        "closed",
        "eof",
        "canceled",
    ]);
    Some(if !uses_tls {
        (was_dropped || mentions(&["frame", "FRAME"])).then_some(
            "the port did not answer in plain gRPC; if it uses TLS, give --server an https:// URL",
        )?
    } else if mentions(&["CaUsedAsEndEntity"]) {
        "the server presents an authority's certificate as its own, as a plain `openssl req -x509` makes it; make it anew with -addext basicConstraints=critical,CA:FALSE and a subjectAltName"
    } else if mentions(&["UnknownIssuer", "BadSignature"]) {
        "the server's certificate is from an authority that is not trusted; name that with --tls-ca"
    } else if mentions(&["CertificateRequired", "UnknownCA", "DecryptError"]) {
        "the server wants a client certificate that it trusts; give one with --tls-cert and --tls-key"
    } else if mentions(&["corrupt message", "handshake eof"]) {
        "the port does not speak TLS; give --server an http:// URL, and no TLS option"
    } else if was_dropped {
        "the server closed the connection; it may want a client certificate (--tls-cert), or speak no TLS (http://)"
    } else {
        return None;
    })
}
