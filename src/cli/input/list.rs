//! Numbers with separators between them.

use anyhow::{Result, bail, ensure};

use super::doubts::Doubts;
use super::lexer::{Kind, Lexer, is_separator};
use super::number::{EMPTY, Numbers, Syntax, has_number, is_number};
use super::quick;
use super::reading::{Reading, line_error};
use super::text::is_gap;
use crate::{cli::game::Array, native::heap};

const AMOUNT: &str =
    "may be a negative number or a list; --input-format column or brackets tells which";

pub(super) struct List {
    pub(super) nums: Array,
    /// How many numbers each line has, of those that have any.
    pub(super) widths: Vec<u32>,
    /// The first blank line that has numbers below it.
    pub(super) first_blank: Option<usize>,
}

impl List {
    /// How many lines have several numbers.
    pub(super) fn rows(&self) -> usize {
        self.widths.iter().filter(|&&width| width > 1).count()
    }
}

/// `text` starts on `line`.
pub(super) fn read(
    mut text: &str,
    mut line: usize,
    syntax: Syntax,
    reading: &mut Reading,
) -> Result<List> {
    let (mut numbers, mut doubts) = (Numbers::new(reading, syntax), Doubts::new(reading, syntax));
    // The start of a long text tells about how much room it needs.
    let start = text
        .as_bytes()
        .first_chunk::<{ 64 << 10 }>()
        .map_or(&[][..], |it| it);
    let room = |in_start: usize| in_start * (text.len() / (60 << 10));
    numbers.array = Array::Whole(heap::buffer(room(
        start
            .split(|&it| is_gap(it))
            .filter(|it| !it.is_empty())
            .count(),
    )));
    let mut widths = heap::buffer(room(start.iter().filter(|&&it| it == b'\n').count()));
    let (mut blank, mut first_blank) = (None, None);
    // The empty cells to the left of all numbers, which are only a margin.
    let mut margin = None;
    while !text.is_empty() {
        let before = numbers.array.len();
        let is_usual = margin <= Some(0) && !numbers.has_decimal_comma;
        let quick = match &mut numbers.array {
            Array::Whole(nums) if is_usual => quick::whole_numbers(text.as_bytes(), nums),
            _ => None,
        };
        let len = quick.or_else(|| text.find('\n')).unwrap_or(text.len());
        match quick {
            Some(_) => margin = Some(0),
            None => read_line(&text[..len], line, &mut margin, &mut numbers, reading)?,
        }
        let width = numbers.array.len() - before;
        if width > 1 {
            doubts.check_row(line, &text[..len], quick.is_some())?;
        }
        if width == 0 {
            blank = blank.or(Some(line));
        } else {
            first_blank = blank;
            widths.push(width as u32);
        }
        (text, line) = (&text[text.len().min(len + 1)..], line + 1);
    }
    if margin > Some(0) && syntax != Syntax::Code {
        reading.note("the empty cells before the numbers are skipped");
    }
    doubts.check_column(&numbers.array, &widths)?;
    let nums = numbers.finish(reading)?;
    Ok(List {
        nums,
        widths,
        first_blank,
    })
}

fn read_line(
    text: &str,
    line: usize,
    margin: &mut Option<usize>,
    numbers: &mut Numbers,
    reading: &mut Reading,
) -> Result<()> {
    let (is_code, before) = (numbers.syntax == Syntax::Code, numbers.array.len());
    let (mut tokens, mut commas, mut tabs) = (Lexer::new(text), 0, 0);
    tokens.has_decimal_comma = numbers.has_decimal_comma;
    for token in tokens {
        let rest = &text[token.at..];
        match token.kind {
            Kind::Separator if token.text == "\t" => tabs += usize::from(!is_code),
            Kind::Separator => commas += 1,
            Kind::Word if is_code && token.starts_comment() => {
                has_number(rest).then(|| reading.skip(line, ", from its comment on", rest));
                break;
            }
            Kind::Number | Kind::Word => {
                // Tabs divide cells only where nothing else does.
                let borders = if commas > 0 { commas } else { tabs };
                let is_in_place = match numbers.array.len() - before {
                    0 => borders == *margin.get_or_insert(borders),
                    _ => borders <= 1,
                };
                let is_filled = is_in_place && !token.text.trim().is_empty();
                ensure!(is_filled, line_error(line, text, EMPTY));
                numbers.push(line, token.text)?;
                (commas, tabs) = (0, 0);
            }
            Kind::Open if is_number(rest.trim_end()) => bail!(line_error(line, rest, AMOUNT)),
            Kind::Open | Kind::Close | Kind::Assignment => {
                let before = text[..token.at].trim_end_matches(|c| !is_separator(c));
                let cell = text[before.len()..].split(is_separator).next();
                bail!(line_error(line, cell.unwrap_or(rest), "is not a number"));
            }
        }
    }
    Ok(())
}
