//! From a file's bytes to text with plain line ends.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const NOT_TEXT: &str = "it is not text; save it as CSV or plain text";

/// Fails on a block with a zero character, in whichever encoding it is. It must start at an even offset.
pub(super) fn check(block: &[u8]) -> Result<()> {
    ensure!(
        !block.contains(&0) || !block.as_chunks().0.contains(&[0, 0]),
        NOT_TEXT
    );
    Ok(())
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (sniff(bytes), 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    let text = text.with_context(|| format!("it is not valid {}", encoding.name()))?;
    ensure!(!text.contains('\0'), NOT_TEXT);
    if !text.contains('\r') && !text.contains('\u{feff}') {
        return Ok(text);
    }
    // Files that were joined keep a byte-order mark where each began.
    let text = text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{feff}', " ");
    Ok(text.into())
}

/// Blanks the lines of Markdown fences.
pub(super) fn unfenced(text: &str) -> Cow<'_, str> {
    if !text.contains('`') {
        return text.into();
    }
    let is_fence = |line: &str| {
        line.trim()
            .strip_prefix("```")
            .is_some_and(|name| name.chars().all(char::is_alphabetic))
    };
    text.split_inclusive('\n')
        .map(|line| if is_fence(line) { "\n" } else { line })
        .collect()
}

/// Digits are ASCII, so UTF-16 shows by its zero bytes. Whatever else is not
/// UTF-8 is taken for Windows' default, which matters only to headings and no-break spaces.
fn sniff(bytes: &[u8]) -> &'static Encoding {
    match bytes.iter().take(8).position(|&byte| byte == 0) {
        Some(at) if at % 2 == 1 => UTF_16LE,
        Some(_) => UTF_16BE,
        None if str::from_utf8(bytes).is_ok() => UTF_8,
        None => WINDOWS_1252,
    }
}
