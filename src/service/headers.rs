//! Reads the headers that name media types and encodings. Case, spaces and parameters mean what HTTP says.

use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName};
use mediatype::{MediaType, MediaTypeList, ReadParams, names};
use tokio::time::Instant;

use crate::api::Error;
use crate::wire::{Encoding, Format};

#[derive(Clone, Copy)]
pub(super) struct Deadline {
    /// What the caller asked for.
    pub(super) timeout: Duration,
    pub(super) at: Instant,
}

/// What a request's `content-type` says of its body.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ContentType {
    Grpc,
    GrpcWeb,
    GrpcWebText,
    /// One message, and nothing else.
    Bare(Format),
    /// Messages in Connect's envelopes.
    Enveloped(Format),
}

impl ContentType {
    pub(crate) fn of(headers: &HeaderMap) -> Option<Self> {
        // No parameter changes how a body is read, so a damaged one does no harm.
        let essence = (headers
            .get(CONTENT_TYPE)?
            .as_bytes()
            .split(|&it| it == b';'))
        .next()?;
        let named = MediaType::parse(str::from_utf8(essence).ok()?).ok()?;
        let is = |subtype| named.ty == names::APPLICATION && named.subty == subtype;
        let has = |suffix| named.suffix.is_some_and(|it| it == suffix);
        let (is_plain, is_proto, is_json) = (named.suffix.is_none(), has("proto"), has("json"));
        Some(match () {
            // gRPC libraries put the name of their protobuf codec there, whatever it is.
            () if is("grpc") && !is_json => Self::Grpc,
            () if is("json") && is_plain => Self::Bare(Format::Json),
            () if is("proto") && is_plain => Self::Bare(Format::Protobuf),
            () if is("connect") && is_json => Self::Enveloped(Format::Json),
            () if is("connect") && is_proto => Self::Enveloped(Format::Protobuf),
            () if is("grpc-web") && (is_plain || is_proto) => Self::GrpcWeb,
            () if is("grpc-web-text") && (is_plain || is_proto) => Self::GrpcWebText,
            () => return None,
        })
    }
}

/// The first of the `offers` that `accept` ranks highest, or `None` if it admits none. Each is under its media type.
pub(crate) fn negotiate<T: Copy>(headers: &HeaderMap, offers: &[(&str, T)]) -> Option<T> {
    let lines = headers.get_all(ACCEPT).into_iter();
    let lists = lines.filter_map(|line| line.to_str().ok().map(MediaTypeList::new));
    let ranges = Vec::from_iter(lists.flatten().flatten());
    // The most specific range that covers an offer gives its weight.
    let rank = |offer: &str| {
        let offer = MediaType::parse(offer).expect("the server's own types are well formed");
        let ranks = ranges.iter().filter_map(|range| {
            let specificity = match (range.ty.as_str(), range.subty.as_str()) {
                ("*", "*") => 0,
                (_, "*") if range.ty == offer.ty => 1,
                _ if range.essence() == offer.essence() => 2,
                _ => return None,
            };
            Some((specificity, weight(range)))
        });
        let (specificity, weight) = ranks.max().or(ranges.is_empty().then_some((0, 1)))?;
        (weight > 0).then_some((weight, specificity))
    };
    let ranked = (offers.iter().rev()).filter_map(|&(name, offer)| Some((rank(name)?, offer)));
    Some(ranked.max_by_key(|it| it.0)?.1)
}

/// The encoding that the header `name` says a message has.
pub(super) fn encoding(headers: &HeaderMap, name: &HeaderName) -> Result<Option<Encoding>, Error> {
    let applied = || list(headers, name).filter(|it| !it.eq_ignore_ascii_case(b"identity"));
    let mut encodings = applied().map(Encoding::named);
    match (encodings.next(), encodings.next()) {
        (None, _) => Ok(None),
        (Some(Some(encoding)), None) => Ok(Some(encoding)),
        _ => {
            let names = Vec::from_iter(applied().map(String::from_utf8_lossy));
            Err(Error::UnsupportedEncoding(names.join(", ")))
        }
    }
}

/// The encodings that the header `name` accepts and the server has, best first. `None` stands for `identity`.
pub(super) fn accepted_encodings(headers: &HeaderMap, name: &HeaderName) -> Vec<Option<Encoding>> {
    // An encoding and its weight have the syntax of a subtype and its parameters.
    let items = list(headers, name).map(|it| format!("encoding/{}", String::from_utf8_lossy(it)));
    let listed = Vec::from_iter(items.filter_map(|item| {
        let item = MediaType::parse(&item).ok()?;
        let encodings = match Encoding::named(item.subty.as_str().as_bytes()) {
            None if item.subty == "*" => None,
            None if item.subty != "identity" => return None,
            encoding => Some(encoding),
        };
        Some((weight(&item), encodings))
    }));
    // A star stands for all that are not named.
    let all = [None, Some(Encoding::Gzip), Some(Encoding::Zstd)].into_iter();
    let unnamed = all.filter(|&encoding| listed.iter().all(|it| it.1 != Some(encoding)));
    let mut accepted = Vec::new();
    for &(weight, named) in listed.iter().filter(|it| it.0 > 0) {
        match named {
            Some(encoding) => accepted.push((weight, encoding)),
            None => accepted.extend(unnamed.clone().map(|it| (weight, it))),
        }
    }
    accepted.sort_by_key(|it| std::cmp::Reverse(it.0));
    Vec::from_iter(accepted.into_iter().map(|it| it.1))
}

fn list<'a>(headers: &'a HeaderMap, name: &HeaderName) -> impl Iterator<Item = &'a [u8]> {
    let lines = headers.get_all(name).into_iter();
    let items = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b','));
    items.map(<[u8]>::trim_ascii).filter(|it| !it.is_empty())
}

/// The parameter `q`, in thousandths.
fn weight(item: &MediaType) -> u16 {
    let q = item
        .get_param(names::Q)
        .map_or(Ok(1.0), |q| q.as_str().parse::<f32>());
    q.map_or(0, |q| (q * 1000.0).round() as u16)
}
