//! Divides text into numbers, brackets, separators and words.

use regex::regex;

use super::number::{is_meant, is_number};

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

/// The lines that are not blank, with their numbers from `first` on.
pub(super) fn lines(text: &str, first: usize) -> impl Iterator<Item = (usize, &str)> {
    (first..).zip(text.lines()).filter(|it| !is_blank(it.1))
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
            '"' | '\'' | '“' => regex!(r#"^(?:"[^"\n]*"|'[^'\n]*'|“[^”\n]*”)"#),
            'n' => regex!(r"^np\.[a-z0-9]+\([^()\[,\n]*\)"),
            '(' if self.has_decimal_comma => regex!(r"^\([0-9][0-9.,]*\)"),
            // `(1,200)` is left out, since it may be two numbers.
            '(' => regex!(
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
        let word = match self.has_decimal_comma {
            true => (regex!(r"^(?:[0-9],[0-9]|[^\s,;\[\]{}():=])*").find(rest))?.end(),
            false => rest.find(ends_word).unwrap_or(rest.len()),
        };
        let (text, len) = (self.enclosed(rest)).unwrap_or((&rest[..word.max(1)], word.max(1)));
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
