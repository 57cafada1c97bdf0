//! A request's proto3 JSON.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::{Content, fault, number};
use crate::api::proto;

#[derive(serde::Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    nums: Vec<&'a RawValue>,
    #[serde(default)]
    played: Vec<proto::Side>,
}

pub(super) fn is_request(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('{');
    inside.is_some_and(|inside| inside.trim_start().starts_with('"'))
}

pub(super) fn read(text: &str) -> Result<Content> {
    let request: Request = serde_json::from_str(text).context("it is not a request's JSON")?;
    let mut content = Content::default();
    for raw in request.nums {
        // The raw text keeps every digit, and its address tells the line.
        let cell = raw.get().trim_matches('"');
        content.game.nums.push(number::parse(cell).map_err(|cause| {
            let offset = cell.as_ptr().addr() - text.as_ptr().addr();
            fault(1 + text[..offset].matches('\n').count(), cell, cause)
        })?);
    }
    content.game.played = request.played.into_iter().map(i32::from).collect();
    let fields: BTreeMap<String, IgnoredAny> = serde_json::from_str(text)?;
    for name in fields
        .keys()
        .filter(|&name| name != "nums" && name != "played")
    {
        content.notes.push(format!("the field {name:?} is ignored"));
    }
    Ok(content)
}
