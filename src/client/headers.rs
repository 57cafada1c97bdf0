//! What is sent as a token and as headers. No error repeats a value, which may be a secret.

use std::{collections::HashMap, sync::Arc};

use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName, HeaderValue, header::AUTHORIZATION};
use tonic::Status;
use tower::BoxError;

const RESERVED: [&str; 10] = [
    "connection",
    "content-length",
    "content-type",
    "host",
    "keep-alive",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
    "user-agent",
];

pub(super) type Headers = Vec<(String, String)>;
pub(super) type AskToken = dyn Fn() -> BoxFuture<'static, Result<String, BoxError>> + Send + Sync;
pub(super) type AskHeaders = dyn Fn() -> HashMap<String, String> + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Credentials {
    pub(super) token: Option<Token>,
    pub(super) headers: Headers,
    pub(super) ask_headers: Option<Arc<AskHeaders>>,
    /// Whether some address is not safe for a token.
    pub(super) is_exposed: bool,
}

#[derive(Clone)]
pub(super) enum Token {
    Fixed(String),
    Asked(Arc<AskToken>),
}

impl Credentials {
    /// Checks what is known before any call.
    pub(super) fn check(&self) -> Result<(), Status> {
        match &self.token {
            Some(_) if self.is_exposed => Err(in_the_clear()),
            Some(Token::Fixed(token)) => self.compose(Some(token), &self.headers).map(drop),
            _ => self.compose(None, &self.headers).map(drop),
        }
    }

    /// Later headers replace earlier ones.
    pub(super) fn compose<'a>(
        &self,
        token: Option<&str>,
        headers: impl IntoIterator<Item = &'a (String, String)>,
    ) -> Result<HeaderMap, Status> {
        let mut all = HeaderMap::new();
        if let Some(token) = token {
            if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                let message = "a token must be visible ASCII, with no space or line break";
                return Err(Status::invalid_argument(message));
            }
            all.insert(
                AUTHORIZATION,
                value(&AUTHORIZATION, &format!("Bearer {token}"))?,
            );
        }
        for (given, text) in headers {
            let name = name(given)?;
            all.insert(&name, value(&name, text)?);
        }
        match self.is_exposed && all.contains_key(AUTHORIZATION) {
            true => Err(in_the_clear()),
            false => Ok(all),
        }
    }
}

pub(super) fn owned(
    headers: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> impl Iterator<Item = (String, String)> {
    (headers.into_iter()).map(|(name, value)| (name.into(), value.into()))
}

fn name(text: &str) -> Result<HeaderName, Status> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let name = HeaderName::try_from(text).ok();
    let name = name.filter(|_| text.bytes().all(is_plain)).ok_or_else(|| {
        Status::invalid_argument("a header's name must be letters, digits, and any of - _ .")
    })?;
    let text = name.as_str();
    if text.starts_with("grpc-") || text.ends_with("-bin") || RESERVED.contains(&text) {
        let message = format!("the header {name} is reserved for gRPC and HTTP/2");
        return Err(Status::invalid_argument(message));
    }
    Ok(name)
}

fn value(name: &HeaderName, text: &str) -> Result<HeaderValue, Status> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    let value = HeaderValue::try_from(text).ok().filter(|_| is_plain);
    let mut value = value.ok_or_else(|| {
        let message = format!("the header {name} must be ASCII text, with no space at its ends");
        Status::invalid_argument(message)
    })?;
    value.set_sensitive(name == AUTHORIZATION);
    Ok(value)
}

fn in_the_clear() -> Status {
    Status::invalid_argument(
        "the token would go in the clear; use TLS, or begin the address with http:// to allow that",
    )
}
