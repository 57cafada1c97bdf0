//! Reads input a block at a time, and refuses early what cannot be a list of numbers.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use super::{list::is_gap, text};

pub(super) const BLOCK_BYTES: usize = 1 << 20;
/// The most that is kept in memory.
const MAX_BYTES: usize = 1 << 30;

pub(super) struct Blocks {
    source: Box<dyn Read>,
    /// What has been read, and not yet taken.
    pub(super) bytes: Vec<u8>,
    pub(super) has_ended: bool,
}

impl Blocks {
    /// Reads the first block.
    pub(super) fn new(source: Box<dyn Read>) -> Result<Self> {
        let mut blocks = Self {
            source,
            bytes: Vec::new(),
            has_ended: false,
        };
        blocks.read_more()?;
        ensure!(
            blocks.has_ended || blocks.bytes.iter().any(u8::is_ascii_digit),
            "it has no number in its first 1 MiB"
        );
        Ok(blocks)
    }

    pub(super) fn read_more(&mut self) -> Result<()> {
        let start = self.bytes.len();
        (self.bytes.try_reserve(BLOCK_BYTES).ok())
            .with_context(|| format!("memory ran out after {} MiB of it", start >> 20))?;
        let read = self
            .source
            .by_ref()
            .take(BLOCK_BYTES as u64)
            .read_to_end(&mut self.bytes);
        self.has_ended = read.context("it cannot be read")? < BLOCK_BYTES;
        let block = &self.bytes[start..];
        text::check(block)?;
        let is_in_word = |byte: &u8| byte.is_ascii() && !is_gap(byte);
        if !self.has_ended && block.iter().all(is_in_word) {
            bail!(
                "it goes on for over 1 MiB with no separator, but a number has at most 100 bytes"
            );
        }
        Ok(())
    }

    pub(super) fn read_all(mut self) -> Result<Vec<u8>> {
        while !self.has_ended {
            ensure!(
                self.bytes.len() < MAX_BYTES,
                "it reaches the limit of 1 GiB; `game-analyzer solve` reads a plain list of any length"
            );
            self.read_more()?;
        }
        Ok(self.bytes)
    }
}
