//! Bearer tokens. No error or log ever shows one.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use anyhow::ensure;
use http::{HeaderMap, header::AUTHORIZATION};
use ring::digest::{Digest, SHA256, digest};
use subtle::{Choice, ConstantTimeEq};

use super::file::File;
use crate::{admission::Caller, api::Error};

/// Further bad lines are not named.
const MAX_NAMED_LINES: usize = 20;

/// The tokens, one to a line, and the numbers of the bad lines. A line that starts with `#` is a comment.
fn parse(bytes: &[u8]) -> (Vec<String>, Vec<usize>) {
    let (mut tokens, mut bad_lines) = (Vec::new(), Vec::new());
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        match line.as_bytes() {
            [] | [b'#', ..] => {}
            token if token.iter().all(u8::is_ascii_graphic) => tokens.push(line.to_owned()),
            _ => bad_lines.push(number),
        }
    }
    (tokens, bad_lines)
}

/// The tokens of a file that has at least one, and no bad line.
pub(crate) fn read(file: &File) -> anyhow::Result<Vec<String>> {
    let (path, (tokens, bad_lines)) = (&file.path, parse(file.bytes()?));
    let named = bad_lines.iter().take(MAX_NAMED_LINES);
    ensure!(
        bad_lines.is_empty(),
        "the token file {path:?} has a space or a character that is not printable ASCII in {}",
        Vec::from_iter(named.map(|number| format!("line {number}"))).join(", ")
    );
    ensure!(!tokens.is_empty(), "the token file {path:?} has no token");
    Ok(tokens)
}

/// The accepted tokens, as digests, so that comparing does not even reveal a length.
pub(crate) struct Tokens(Vec<Digest>);

impl Tokens {
    pub(super) fn load(file: &File) -> anyhow::Result<Self> {
        Ok(Self::of(&read(file)?))
    }

    /// Those of the good lines, which may be none.
    pub(super) fn salvage(file: &File) -> Self {
        Self::of(&parse(file.bytes().unwrap_or_default()).0)
    }

    fn of(tokens: &[String]) -> Self {
        let digests = tokens.iter().map(|it| digest(&SHA256, it.as_bytes()));
        Self(digests.collect())
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<Caller, Error> {
        let token = (headers.get(AUTHORIZATION))
            .and_then(|value| value.to_str().ok()?.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or(Error::InvalidToken("missing"))?
            .1;
        let offered = digest(&SHA256, token.trim_start().as_bytes());
        let matches = self
            .0
            .iter()
            .map(|known| known.as_ref().ct_eq(offered.as_ref()));
        if !bool::from(matches.fold(Choice::from(0), |found, next| found | next)) {
            return Err(Error::InvalidToken("wrong"));
        }
        // It outlasts a reload, and in a log it says nothing of the token.
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Ok(Caller::Token(KEY.hash_one(offered.as_ref())))
    }
}
