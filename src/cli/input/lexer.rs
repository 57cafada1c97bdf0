//! Divides text into numbers, brackets, separators and words.

use super::number::{is_meant, is_number, pattern};

/// No number is longer, so the end of a quote or a parenthesis is looked for only this far.
const MAX_CELL_BYTES: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Whatever is meant as one, even `1O` or `NaN`.
    Number,
    Word,
    Open,
    Close,
    /// A comma, a semicolon or a tab. Other white space makes no token.
    Separator,
    /// `:` or `=`.
    Assignment,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    /// Without its quotes.
    pub(super) text: &'a str,
    pub(super) at: usize,
}

impl Token<'_> {
    pub(super) fn starts_comment(&self) -> bool {
        self.text == "#" || self.text.starts_with("//")
    }
}

#[derive(Default)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    at: usize,
    pub(super) has_decimal_comma: bool,
}

pub(super) fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(is_separator)
}

fn ends_word(character: char) -> bool {
    is_separator(character) || matches!(character, '[' | ']' | '{' | '}' | '(' | ')' | ':' | '=')
}

/// How many of the first few cells of `text` are numbers and how many words, and whether the first is a number.
pub(super) fn sample(text: &str) -> (usize, usize, bool) {
    let cells = Lexer::new(text).filter(|it| matches!(it.kind, Kind::Number | Kind::Word));
    let kinds = Vec::from_iter(cells.take(64).map(|it| it.kind == Kind::Number));
    let numbers = kinds.iter().filter(|&&is_number| is_number).count();
    (numbers, kinds.len() - numbers, kinds.first() == Some(&true))
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }

    /// Goes on at the next byte for which `stops` holds, as it must for all that are not ASCII, or for none.
    pub(super) fn skip_to(&mut self, stops: impl Fn(&u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(stops).unwrap_or(rest.len());
    }

    /// A cell that holds separators or brackets, and its length: one in quotes, a NumPy scalar, or a negative amount.
    fn enclosed(&self, rest: &'a str) -> Option<(&'a str, usize)> {
        let near = &rest[..rest.floor_char_boundary(MAX_CELL_BYTES)];
        let cell = match rest.chars().next()? {
            '"' | '\'' | '“' => pattern!(r#"^(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”)"#),
            'n' => pattern!(r"^np\.[a-z0-9]+\([^()\[,\n]*\)"),
            '(' if self.has_decimal_comma => pattern!(r"^\([0-9][0-9.,]*\)"),
            // `(1,200)` is left out, since it may be two numbers.
            '(' => pattern!(
                r"^\((?:[0-9][0-9.]*|[0-9]{1,3}(?:[,\p{Zs}][0-9]{3})*[,\p{Zs}](?:0[0-9]{2}|[0-9]{3}\.[0-9]+))\)"
            ),
            _ => return None,
        };
        let whole = cell.find(near)?.as_str();
        let text = whole.trim_matches(['"', '\'', '“', '”']);
        let has_list = text != whole && text.contains(['[', '{', '(']) && !is_number(text);
        let is_joined = self.text[..self.at].ends_with(|c| !ends_word(c) || "]})".contains(c))
            || rest[whole.len()..].starts_with(|c| !ends_word(c) || "[{(".contains(c));
        (!has_list && !is_joined).then_some((text, whole.len()))
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.at += self.text[self.at..].find(|c: char| c == '\t' || !c.is_whitespace())?;
        let (at, rest) = (self.at, &self.text[self.at..]);
        let (text, len) = self.enclosed(rest).unwrap_or_else(|| {
            let len = match self.has_decimal_comma {
                true => pattern!(r"^(?:[0-9],[0-9]|[^\s,;\[\]{}():=])+")
                    .find(rest)
                    .map_or(0, |it| it.end()),
                false => rest.find(ends_word).unwrap_or(rest.len()),
            };
            (&rest[..len.max(1)], len.max(1))
        });
        let kind = match rest.as_bytes()[..len] {
            [b',' | b';' | b'\t'] => Kind::Separator,
            [b':' | b'='] => Kind::Assignment,
            [b'[' | b'{' | b'('] => Kind::Open,
            [b']' | b'}' | b')'] => Kind::Close,
            _ if is_meant(text) => Kind::Number,
            _ => Kind::Word,
        };
        self.at += len;
        Some(Token { kind, text, at })
    }
}

/// The quick way through a line as programs write it: whole numbers in their shortest form, with one kind
/// of gap between them. Appends those of the first line of `text` and tells its length, if it is such a line.
#[inline]
pub(super) fn whole_numbers(text: &[u8], nums: &mut Vec<i64>) -> Option<usize> {
    const GAPS: [&[u8]; 6] = [b", ", b",", b" ", b"\t", b"; ", b";"];
    let (mut rest, mut gap, before) = (text, None, nums.len());
    'line: while let Some(number) = take_number(&mut rest) {
        nums.push(number);
        if !matches!(rest, [] | [b'\n', ..]) {
            gap = gap.or_else(|| GAPS.into_iter().find(|gap| rest.starts_with(gap)));
            for byte in gap.unwrap_or(b"\n") {
                if rest.split_off_first() != Some(byte) {
                    break 'line;
                }
            }
        }
        if let [] | [b'\n', ..] = rest {
            return Some(text.len() - rest.len());
        }
    }
    nums.truncate(before);
    None
}

#[inline]
fn take_number(text: &mut &[u8]) -> Option<i64> {
    const ONES: u64 = u64::MAX / 255;
    let is_negative = text.first() == Some(&b'-');
    let (sign, mut size) = (usize::from(is_negative), 0);
    let mut len = sign;
    // The first eight bytes are read at once, so that no branch depends on a short number's length.
    if let Some(&bytes) = text.first_chunk() {
        let values = (u64::from_le_bytes(bytes) ^ (0x30 * ONES)) & !(0xff * sign as u64);
        let others = (values.wrapping_add(0x76 * ONES) | values) & (0x80 * ONES);
        len = others.trailing_zeros() as usize / 8;
        size = values.checked_shl(64 - 8 * len as u32)?;
        size = (size.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        size = (size.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        size = size.wrapping_mul(1 + (10_000 << 32)) >> 32;
    }
    while let Some(digit @ b'0'..=b'9') = text.get(len) {
        size = size.wrapping_mul(10).wrapping_add((digit - b'0').into());
        len += 1;
    }
    // So many digits always fit.
    let is_shortest =
        matches!(text.split_off(..len)?[sign..], [_] | [b'1'..=b'9', ..]) && len <= 18;
    is_shortest.then(|| size.cast_signed() * (1 - 2 * i64::from(is_negative)))
}
