//! Requests as proto3 JSON: one, one to a line, an array of them, or a batch.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow};
use serde_json::value::RawValue;

use super::number::pattern;
use super::reading::{Reading, line_finder, quote};
use super::{brackets, surroundings};
use crate::cli::game::{Game, Games, parse_moves};

/// Raw text keeps every digit, and its address tells the line.
#[derive(serde::Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    nums: Option<&'a RawValue>,
    played: Option<&'a RawValue>,
    games: Option<Vec<&'a RawValue>>,
    #[serde(flatten)]
    others: BTreeMap<String, serde::de::IgnoredAny>,
}

pub(super) fn has_request(text: &str) -> bool {
    let request = || pattern!(r#"^\s*\{\s*"|\{\s*["}](?s:.*)nums"\s*:"#);
    memchr::memchr(b'{', text.as_bytes()).is_some() && request().is_match(text)
}

/// The object that `text` starts with. Only braces count, so a bad value spoils no other object.
fn object(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = pattern!(r#""(?:[^"\\\n]|\\.)*"?|[{}]"#)
        .find_iter(text)
        .find(|it| {
            depth += i32::from(it.as_str() == "{") - i32::from(it.as_str() == "}");
            depth == 0
        });
    Some(&text[..end?.end()])
}

fn parse(object: &str, line: usize) -> Result<Request<'_>> {
    serde_json::from_str(object).map_err(|error| {
        let (line, cause) = (line + error.line().saturating_sub(1), error.to_string());
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |it| it.0);
        anyhow!("line {line}: it is not a request's JSON: {cause}")
    })
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    let (mut line_at, mut ignored) = (line_finder(text), BTreeSet::new());
    let mut line_of = |part: &str| line_at(part.as_ptr().addr() - text.as_ptr().addr());
    let (mut games, mut spans, mut end, mut has_broken) = (Games::new(), Vec::new(), 0, false);
    while let Some(start) = pattern!(r#"\{\s*["}]"#)
        .find_at(text, end)
        .map(|it| it.start())
    {
        // Once an object has proved unclosed, each ends at the latest where the next seems to begin.
        let next = || pattern!(r#"\n\{|\{\s*"nums""#).find_at(text, start + 1);
        let near = || text[start..next().map_or(text.len(), |it| it.start())].trim_end();
        let whole = object(if has_broken { near() } else { &text[start..] });
        has_broken |= whole.is_none();
        let whole = whole.unwrap_or_else(near);
        let batch = pattern!(r#"^\{[^{}]*?"games"\s*:\s*\["#).find(whole);
        let objects = match (parse(whole, 0), batch) {
            (
                Ok(Request {
                    games: Some(games),
                    nums: None,
                    played,
                    others,
                }),
                _,
            ) => {
                ignored.extend(others.into_keys().chain(played.map(|_| "played".into())));
                Vec::from_iter(games.into_iter().map(RawValue::get))
            }
            // The games of a broken batch are read one by one.
            (Err(_), Some(opening)) => {
                end = start + opening.end();
                continue;
            }
            _ => vec![whole],
        };
        let mut game = |object| {
            let line = line_of(object);
            let request = parse(object, line)?;
            let games = request.games.map(|_| "games".to_owned());
            let others = Vec::from_iter(request.others.into_keys().chain(games));
            // proto3 JSON leaves out an empty array, but then the object has no other name for it.
            let nums = request.nums.map(|it| (it.get(), line_of(it.get())));
            let (nums, at) =
                (nums.or(others.is_empty().then_some(("[]", line)))).with_context(|| {
                    format!("line {line}: it is not a request's JSON: missing field `nums`")
                })?;
            ignored.extend(others);
            // A comma that starts a line would be an empty cell.
            let nums = pattern!(r"(\n\s*),").replace_all(nums, "$1");
            let nums = brackets::read_list(&nums, at, reading)?;
            let played = parse_moves(request.played.map_or("", RawValue::get));
            let played = played.with_context(|| format!("line {line}"))?;
            Ok(Game { nums, played })
        };
        games.extend(objects.into_iter().map(&mut game));
        end = start + whole.len();
        spans.push(start..end);
    }
    if !ignored.is_empty() {
        let names = Vec::from_iter(ignored.iter().map(|name| quote(name))).join(", ");
        reading.note(&format!("the other fields are ignored: {names}"));
    }
    surroundings::skip(text, &spans, games, reading)
}
