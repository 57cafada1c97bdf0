//! From a source's bytes to text with plain line ends. What cannot hold a game is refused early.

use std::{borrow::Cow, io::Read};

use anyhow::{Context, Result, bail, ensure};
use memchr::{memchr, memchr3};
use regex::regex;

use crate::native::heap;

pub(super) const BLOCK_BYTES: usize = 1 << 20;
pub(super) const NO_SEPARATOR: &str =
    "it goes on for over 1 MiB with no separator, but a number has at most 100 bytes";
/// The most that is kept in memory.
const MAX_BYTES: usize = 1 << 30;
/// Room that is set aside beforehand. What is not used is never touched.
const RESERVED_BYTES: usize = 32 << 20;
const TOO_LONG: &str =
    "it reaches the limit of 1 GiB; `game-analyzer solve` reads a plain list of any length";
const NOT_TEXT: &str = "it is not text; save it as CSV or plain text, in UTF-8";

/// What a well-known binary file is, and what to do with it.
fn recognize(bytes: &[u8]) -> Option<(&str, &str)> {
    let in_python = "save it as CSV, or load it in Python for the package `gameanalyzer`";
    // Text may begin with the same letters, but has no zero.
    memchr(0, bytes).and(Some(match bytes {
        [b'P', b'A', b'R', b'1', ..] => ("a Parquet", in_python),
        [b'A', b'R', b'R', b'O', b'W', ..] | [0xff, 0xff, 0xff, ..] => ("an Arrow", in_python),
        [0x93, b'N', b'U', b'M', ..] => ("a NumPy .npy", in_python),
        [b'P', b'K', 3, 4, ..] => ("an Excel .xlsx or other zip", "save the sheet as CSV"),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => ("an Excel .xls", "save the sheet as CSV"),
        [0x1f, 0x8b, ..] => ("a gzip", "pipe it through `gzip -dc`"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => ("a zstd", "pipe it through `zstd -dc`"),
        _ => return None,
    }))
}

pub(super) fn is_gap(byte: u8) -> bool {
    byte.is_ascii_whitespace() || b",;".contains(&byte)
}

pub(super) struct Blocks {
    source: Box<dyn Read>,
    /// What has been read, and not yet taken.
    pub(super) bytes: Vec<u8>,
    pub(super) has_ended: bool,
}

impl Blocks {
    pub(super) fn new(source: Box<dyn Read>) -> Result<Self> {
        let mut blocks = Self {
            source,
            bytes: heap::buffer(RESERVED_BYTES),
            has_ended: false,
        };
        let read = blocks.read_to(1);
        if let Some((name, advice)) = recognize(&blocks.bytes) {
            bail!("it is not text, but {name} file; {advice}");
        }
        read?;
        let may_have_number = blocks.has_ended || blocks.bytes.iter().any(u8::is_ascii_digit);
        ensure!(may_have_number, "it has no number in its first 1 MiB");
        Ok(blocks)
    }

    /// Reads until at least `len` bytes are at hand, or there are no more.
    pub(super) fn read_to(&mut self, len: usize) -> Result<()> {
        while !self.has_ended && self.bytes.len() < len {
            let start = self.bytes.len();
            let mut block = self.source.by_ref().take(BLOCK_BYTES as u64);
            let read = block.read_to_end(&mut self.bytes);
            self.has_ended = read.context("it cannot be read")? < BLOCK_BYTES;
            let block = &self.bytes[start..];
            // That is a zero character in any encoding.
            let has_zero = memchr(0, block).is_some() && block.as_chunks().0.contains(&[0, 0]);
            ensure!(!has_zero, NOT_TEXT);
            let is_in_word = |&byte: &u8| byte.is_ascii() && !is_gap(byte);
            let has_gap = self.has_ended || !block.iter().all(is_in_word);
            ensure!(has_gap, NO_SEPARATOR);
        }
        Ok(())
    }

    pub(super) fn read_all(mut self) -> Result<Vec<u8>> {
        self.read_to(MAX_BYTES)?;
        ensure!(self.has_ended, TOO_LONG);
        Ok(self.bytes)
    }
}

/// UTF-8, unless a byte-order mark says UTF-16. The lines of Markdown fences become blank.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if memchr3(0, b'\r', b'`', text.as_bytes()).is_none() && !text.contains('\u{feff}') {
        return Ok(text);
    }
    ensure!(!text.contains('\0'), NOT_TEXT);
    // Files that were joined keep a byte-order mark where each began.
    let text = (text.replace("\r\n", "\n").replace('\r', "\n")).replace('\u{feff}', " ");
    let fence = regex!(r"(?m)^[^\S\n]*```\p{L}*[^\S\n]*$");
    Ok(fence.replace_all(&text, "").into_owned().into())
}
