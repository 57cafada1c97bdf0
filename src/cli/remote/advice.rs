//! Says what to do about a failure below gRPC, where the libraries tell only their inner state.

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
