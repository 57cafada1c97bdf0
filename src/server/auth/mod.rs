//! Checks bearer tokens, and names the caller by its token or else its certificate.

mod tokens;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use http::{Request, Response};
use tonic::{Status, body::Body, transport::server::TlsConnectInfo};

pub(crate) use self::tokens::{Tokens, read as read_tokens};
use super::routes::{HEALTH_CHECK, HEALTH_WATCH};
use crate::{admission::Caller, service::Connection};

/// Probes and balancers cannot be expected to carry a token.
const OPEN_PATHS: [&str; 2] = [HEALTH_CHECK, HEALTH_WATCH];

/// Without `tokens`, every call is let in.
pub(super) fn refusal(
    tokens: Option<&Tokens>,
    request: &mut Request<Body>,
) -> Option<Response<Body>> {
    let caller = match tokens {
        Some(_) if OPEN_PATHS.contains(&request.uri().path()) => return None,
        Some(tokens) => match tokens.check(request.headers()) {
            Ok(caller) => caller,
            Err(error) => return Some(Status::from(error).into_http()),
        },
        None => certificate_holder(request)?,
    };
    request.extensions_mut().insert(caller);
    None
}

fn certificate_holder(request: &Request<Body>) -> Option<Caller> {
    let tls: &TlsConnectInfo<Arc<Connection>> = request.extensions().get()?;
    let mut hasher = DefaultHasher::new();
    tls.peer_certs()?.first()?.hash(&mut hasher);
    Some(Caller::Certificate(hasher.finish()))
}
