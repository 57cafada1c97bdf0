//! Bearer tokens. No error or log ever shows one.

use std::hash::{BuildHasher, RandomState};
use std::{fs, path::Path, sync::LazyLock};

use anyhow::{Context, ensure};
use http::{HeaderMap, header::AUTHORIZATION};
use ring::digest::{Digest, SHA256, digest};
use subtle::{Choice, ConstantTimeEq};

use crate::{admission::Caller, api::Error};

/// The tokens of a file: at least one, and one to a line.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<String>> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read the token file {path:?}"))?;
    let mut tokens = Vec::new();
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let token = line.trim();
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "line {number} of the token file {path:?} has a space or a character that is not printable ASCII"
        );
        if !token.is_empty() {
            tokens.push(token.to_owned());
        }
    }
    ensure!(!tokens.is_empty(), "the token file {path:?} has no token");
    Ok(tokens)
}

/// The accepted tokens, as digests, so that comparing does not even reveal a length.
pub(crate) struct Tokens(Vec<Digest>);

impl Tokens {
    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        let digests = read(path)?
            .into_iter()
            .map(|token| digest(&SHA256, token.as_bytes()));
        Ok(Self(digests.collect()))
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
