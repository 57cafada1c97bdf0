//! What a request's headers ask for, in any protocol: a deadline, and compression.

use http::{HeaderMap, HeaderName};

use crate::{admission::Deadline, api::Error, wire::Encoding};

pub(super) struct Terms {
    pub(super) deadline: Option<Deadline>,
    pub(super) inbound: Option<Encoding>,
    pub(super) outbound: Option<Encoding>,
}

/// The encoding that `header` names.
pub(super) fn encoding(headers: &HeaderMap, header: HeaderName) -> Result<Option<Encoding>, Error> {
    let name = headers.get(header).map(|name| name.as_bytes());
    let unknown = |name| Error::UnsupportedEncoding(String::from_utf8_lossy(name).into_owned());
    (name.filter(|name| name != b"identity"))
        .map(|name| Encoding::named(name).ok_or_else(|| unknown(name)))
        .transpose()
}

/// The names that `header` lists, in their order.
pub(super) fn listed(headers: &HeaderMap, header: HeaderName) -> impl Iterator<Item = &[u8]> {
    let lists = headers.get_all(header).into_iter();
    let names = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    names.map(<[u8]>::trim_ascii)
}
