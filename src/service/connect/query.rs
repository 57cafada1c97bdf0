//! Connect's GET, whose query holds what the headers and the body of a POST would.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD_INDIFFERENT};
use percent_encoding::percent_decode_str;

use crate::{api::Error, wire::Format};

pub(in crate::service) struct Query {
    pub(in crate::service) format: Format,
    pub(in crate::service) compression: Vec<u8>,
    pub(in crate::service) message: Vec<u8>,
}

impl Query {
    /// `None` unless `encoding` names a format. Parameters that the protocol lacks are ignored.
    pub(in crate::service) fn parse(query: &str) -> Result<Option<Self>, Error> {
        let parameter = |name| parameter(query, name);
        let invalid = |cause: &str| Error::InvalidQuery(cause.to_owned());
        let format = match parameter("encoding")?.as_deref() {
            Some(b"json") => Format::Json,
            Some(b"proto") => Format::Protobuf,
            _ => return Ok(None),
        };
        if parameter("connect")?.is_some_and(|version| version != b"v1") {
            return Err(invalid("connect must be v1"));
        }
        let mut message = parameter("message")?.ok_or_else(|| invalid("message is missing"))?;
        if parameter("base64")?.is_some_and(|flag| flag == b"1") {
            message = (URL_SAFE_NO_PAD_INDIFFERENT.decode(message))
                .map_err(|error| invalid(&format!("message is not URL-safe base64: {error}")))?;
        }
        Ok(Some(Self {
            format,
            compression: parameter("compression")?.unwrap_or_default(),
            message,
        }))
    }
}

/// As bytes, since a message need not be text.
fn parameter(query: &str, name: &str) -> Result<Option<Vec<u8>>, Error> {
    let pairs = (query.split('&')).map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    let mut values = pairs.filter(|pair| percent_decode_str(pair.0).eq(name.bytes()));
    match (values.next(), values.next()) {
        (_, Some(_)) => Err(Error::InvalidQuery(format!("{name} is given twice"))),
        (pair, None) => Ok(pair.map(|it| percent_decode_str(&it.1.replace('+', " ")).collect())),
    }
}
