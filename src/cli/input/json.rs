//! Requests as proto3 JSON: one, one to a line, an array of them, or a batch.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, anyhow, ensure};
use regex::regex;
use serde_json::{Value, value::RawValue};

use super::reading::{Reading, line_finder, quote};
use super::{brackets, fields, surroundings};
use crate::cli::game::{Game, Games, parse_moves};

const NOT_JSON: &str = "it is not a request's JSON";

/// Raw text keeps every digit, and its address tells the line.
#[derive(serde::Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    nums: Option<&'a RawValue>,
    played: Option<&'a RawValue>,
    games: Option<Vec<&'a RawValue>>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

impl Request<'_> {
    /// The names of the fields but `nums`, `played` and `games`.
    fn ignored(&self) -> Result<impl Iterator<Item = String>> {
        for (name, value) in &self.others {
            fields::check_ignored(name, &value.to_string())?;
        }
        Ok(self.others.keys().cloned())
    }
}

pub(super) fn has_request(text: &str) -> bool {
    let request = || regex!(r#"^\s*\{\s*"|\{\s*["}](?s:.*)nums"\s*:"#);
    memchr::memchr(b'{', text.as_bytes()).is_some() && request().is_match(text)
}

/// The object that `text` starts with. Only braces count, so a bad value spoils no other object.
fn object(text: &str) -> Option<&str> {
    let mut depth = 0;
    let mut tokens = regex!(r#""(?:[^"\\\n]|\\.)*"?|[{}]"#).find_iter(text);
    let end = tokens.find(|it| {
        depth += i32::from(it.as_str() == "{") - i32::from(it.as_str() == "}");
        depth == 0
    });
    Some(&text[..end?.end()])
}

fn parse(object: &str, line: usize) -> Result<Request<'_>> {
    serde_json::from_str(object).map_err(|error| {
        let (line, cause) = (line + error.line().saturating_sub(1), error.to_string());
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |it| it.0);
        anyhow!("line {line}: {NOT_JSON}: {cause}")
    })
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    let (mut line_at, mut ignored) = (line_finder(text), BTreeSet::new());
    let mut line_of = |part: &str| line_at(part.as_ptr().addr() - text.as_ptr().addr());
    let (mut games, mut spans, mut end, mut has_broken) = (Games::new(), Vec::new(), 0, false);
    let opening = regex!(r#"\{\s*["}]"#);
    while let Some(start) = opening.find_at(text, end).map(|it| it.start()) {
        // Once an object has proved unclosed, each ends at the latest where the next seems to begin.
        let next = || regex!(r#"\n\{|\{\s*"nums""#).find_at(text, start + 1);
        let near = || text[start..next().map_or(text.len(), |it| it.start())].trim_end();
        let whole = object(if has_broken { near() } else { &text[start..] });
        has_broken |= whole.is_none();
        let whole = whole.unwrap_or_else(near);
        let batch = regex!(r#"^\{[^{}]*?"games"\s*:\s*\["#).find(whole);
        let objects = match (parse(whole, 0), batch) {
            (Ok(batch), _) if batch.games.is_some() && batch.nums.is_none() => {
                fields::check_ignored("played", batch.played.map_or("", RawValue::get))?;
                ignored.extend(batch.ignored()?);
                Vec::from_iter(batch.games.into_iter().flatten().map(RawValue::get))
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
            let others = Vec::from_iter(request.ignored().with_context(|| format!("line {line}"))?);
            ensure!(
                request.games.is_none(),
                "line {line}: {NOT_JSON}: a game holds `games`"
            );
            // proto3 JSON leaves out an empty array, but then the object has no other name for it.
            let nums = request.nums.map(|it| (it.get(), line_of(it.get())));
            let nums = nums.or(others.is_empty().then_some(("[]", line)));
            let missing = || format!("line {line}: {NOT_JSON}: missing field `nums`");
            let (nums, at) = nums.with_context(missing)?;
            ignored.extend(others);
            // A comma that starts a line would be an empty cell.
            let nums = regex!(r"(\n\s*),").replace_all(nums, "$1");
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
