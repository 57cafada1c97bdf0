//! Requests as proto3 JSON: one, one to a line, or a batch.

use std::{collections::BTreeMap, collections::BTreeSet, sync::LazyLock};

use anyhow::{Result, anyhow};
use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::content::{Array, Content, Game, Lines, line_error};
use super::number::{self, Syntax};
use super::surroundings;
use crate::api::proto;

static OBJECT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\{\s*["}]"#).expect("the pattern is valid"));

/// Raw text keeps every digit, and its address tells the line.
#[derive(serde::Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    nums: Option<Vec<&'a RawValue>>,
    #[serde(default)]
    played: Vec<proto::Side>,
    games: Option<Vec<&'a RawValue>>,
}

pub(super) fn has_request(text: &str) -> bool {
    let object = text.contains('{').then(|| OBJECT.find(text)).flatten();
    object.is_some_and(|object| {
        let is_first = text[..object.start()].trim().is_empty() && object.as_str().ends_with('"');
        is_first
            || text
                .split("\"nums\"")
                .skip(1)
                .any(|after| after.trim_start().starts_with(':'))
    })
}

struct Reader<'a> {
    text: &'a str,
    lines: Lines<'a>,
    games: Vec<Result<Game>>,
    ignored: BTreeSet<String>,
}

pub(super) fn read(text: &str) -> Result<Content> {
    let mut reader = Reader {
        text,
        lines: Lines::of(text),
        games: Vec::new(),
        ignored: BTreeSet::new(),
    };
    let (mut spans, mut end, mut has_broken) = (Vec::new(), 0, false);
    while let Some(object) = OBJECT.find_at(text, end) {
        let rest = &text[object.start()..];
        // Once an object has proved broken, each ends where a line begins the next.
        let next_line = || rest.find("\n{").unwrap_or(rest.len());
        let rest = if has_broken {
            &rest[..next_line()]
        } else {
            rest
        };
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let is_whole = matches!(values.next(), Some(Ok(_)));
        let len = if is_whole {
            values.byte_offset()
        } else {
            rest[..next_line()].trim_end().len()
        };
        has_broken |= !is_whole;
        end = object.start() + len;
        spans.push(object.start()..end);
        reader.add(&rest[..len]);
    }
    let mut notes = match reader.games.last() {
        Some(Err(_)) => Vec::new(),
        _ => surroundings::notes(text, &spans)?,
    };
    notes.extend(
        reader
            .ignored
            .iter()
            .map(|name| format!("the field {name:?} is ignored")),
    );
    Ok(Content {
        games: reader.games,
        notes,
        counted: false,
    })
}

impl<'a> Reader<'a> {
    fn add(&mut self, object: &'a str) {
        match self.parse(object) {
            Ok(Request {
                games: Some(games),
                nums: None,
                ..
            }) => {
                for game in games {
                    let game = self
                        .parse(game.get())
                        .and_then(|request| self.game(request));
                    self.games.push(game);
                }
            }
            request => {
                let game = request.and_then(|request| self.game(request));
                self.games.push(game);
            }
        }
    }

    fn line_of(&mut self, part: &str) -> usize {
        self.lines
            .at(part.as_ptr().addr() - self.text.as_ptr().addr())
    }

    fn parse(&mut self, object: &'a str) -> Result<Request<'a>> {
        let first_line = self.line_of(object);
        let invalid =
            |line: usize, cause: &str| anyhow!("line {line}: it is not a request's JSON: {cause}");
        let located = |error: serde_json::Error| {
            let cause = error.to_string();
            invalid(
                first_line + error.line().saturating_sub(1),
                cause
                    .rsplit_once(" at line ")
                    .map_or(&cause, |(cause, _)| cause),
            )
        };
        let mut fields: BTreeMap<String, IgnoredAny> =
            serde_json::from_str(object).map_err(located)?;
        let request: Request = serde_json::from_str(object).map_err(located)?;
        let known: &[&str] = if request.nums.is_none() && request.games.is_some() {
            &["games"]
        } else {
            &["nums", "played"]
        };
        fields.retain(|name, _| !known.contains(&&**name));
        // proto3 JSON leaves out an empty array, but then the object has no other name for it.
        if request.nums.is_none() && request.games.is_none() && !fields.is_empty() {
            return Err(invalid(first_line, "missing field `nums`"));
        }
        self.ignored.extend(fields.into_keys());
        Ok(request)
    }

    fn game(&mut self, request: Request) -> Result<Game> {
        let mut nums = Array::default();
        for raw in request.nums.unwrap_or_default() {
            let cell = raw.get().trim_matches('"');
            nums.push(
                number::parse(cell, Syntax::Code)
                    .map_err(|cause| line_error(self.line_of(cell), cell, cause))?,
            );
        }
        let played = request.played.into_iter().map(i32::from).collect();
        Ok(Game { nums, played })
    }
}
