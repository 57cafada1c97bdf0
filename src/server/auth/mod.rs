//! Checks bearer tokens, and names the caller by its token.

mod tokens;

use http::Request;
use tonic::body::Body;

pub(super) use self::tokens::Tokens;
pub(crate) use self::tokens::read as read_tokens;
use super::routes::HEALTH_PATHS;
use crate::api::Error;

pub(super) fn check(tokens: &Tokens, request: &mut Request<Body>) -> Result<(), Error> {
    // Probes and balancers cannot be expected to carry a token.
    if !HEALTH_PATHS.contains(&request.uri().path()) {
        let caller = tokens.check(request.headers())?;
        request.extensions_mut().insert(caller);
    }
    Ok(())
}
