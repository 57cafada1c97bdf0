//! The command line's reader never panics, and loses no number without a word.

#![no_main]

use game_analyzer::cli::read_silently;

const FLAGS: [&[&str]; 12] = [
    &[],
    &["--keep-count"],
    &["--each-line"],
    &["--column=2"],
    &["--column=a"],
    &["--header"],
    &["--decimal-mark=comma"],
    &["--round=1"],
    &["--input-format=plain"],
    &["--input-format=column"],
    &["--input-format=brackets"],
    &["--input-format=json"],
];

/// Each digit that stands alone as a number.
fn lone_digits(text: &[u8]) -> impl Iterator<Item = usize> {
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|it| b" \t\n;:=[]{}()".contains(it));
    (0..text.len()).filter(move |&at| {
        text[at].is_ascii_digit() && is_edge(text[..at].last()) && is_edge(text.get(at + 1))
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, text)) = bytes.split_last() else {
        return;
    };
    let flags = FLAGS[usize::from(choice) % FLAGS.len()];
    let Some(games) = read_silently(text, flags) else {
        return;
    };
    // Nothing was said, so each number was used, and another in its place gives other games.
    // In UTF-16, a byte is only half a character.
    let is_utf16 = text.contains(&0) || matches!(text, [0xfe | 0xff, ..]);
    for at in lone_digits(text).take(if is_utf16 { 0 } else { 8 }) {
        let mut changed = text.to_vec();
        changed[at] = if text[at] == b'7' { b'8' } else { b'7' };
        let other = read_silently(&changed, flags);
        assert_ne!(other.as_ref(), Some(&games), "{flags:?}, at {at}");
    }
});
