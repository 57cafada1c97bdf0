//! Numbers with separators between them.

use anyhow::{Result, bail, ensure};

use super::lexer::{Kind, Lexer, is_separator};
use super::number::{EMPTY, Numbers, Syntax, has_number, is_number};
use super::{doubts, quick, reading::line_error};
use crate::{cli::game::Array, native::heap};

const AMOUNT: &str =
    "may be a negative number or a list; --input-format column or brackets tells which";

#[derive(Default)]
pub(super) struct List {
    pub(super) nums: Array,
    /// How many numbers each line has, of those that have any.
    pub(super) widths: Vec<u32>,
    /// The first blank line that has numbers below it.
    pub(super) first_blank: Option<usize>,
    /// The empty cells to the left of all numbers.
    margin: Option<usize>,
}

impl List {
    /// How many lines have several numbers.
    pub(super) fn rows(&self) -> usize {
        self.widths.iter().filter(|&&width| width > 1).count()
    }
}

/// `text` starts on the line `first`.
pub(super) fn read(text: &str, first: usize, mut numbers: Numbers) -> Result<List> {
    let (mut list, mut rest, mut line, mut blank) = (List::default(), text, first, None);
    list.widths = heap::buffer(memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1);
    numbers.array = Array::Whole(heap::buffer(text.len() / 6));
    let (is_code, options) = (numbers.syntax == Syntax::Code, &numbers.reading.options);
    // Brackets and --input-format say what a separator is.
    let may_doubt = !is_code && options.input_format.is_none();
    let (mark, has_point) = (options.decimal_mark, !numbers.has_decimal_comma());
    while !rest.is_empty() {
        let (before, is_usual) = (numbers.array.len(), has_point && list.margin <= Some(0));
        let quick = match &mut numbers.array {
            Array::Whole(nums) if is_usual => quick::whole_numbers(rest.as_bytes(), nums),
            _ => None,
        };
        let len = quick.or_else(|| rest.find('\n')).unwrap_or(rest.len());
        match quick {
            Some(_) => list.margin = Some(0),
            None => read_line(&rest[..len], line, &mut list, &mut numbers)?,
        }
        let width = numbers.array.len() - before;
        if width > 1 && may_doubt && quick.is_none() {
            doubts::check_row(line, &rest[..len], mark)?;
        }
        if width == 0 {
            blank = blank.or(Some(line));
        } else {
            list.first_blank = blank;
            list.widths.push(width as u32);
        }
        (rest, line) = (&rest[rest.len().min(len + 1)..], line + 1);
    }
    if list.margin > Some(0) && !is_code {
        (numbers.reading).note("the empty cells before the numbers are skipped");
    }
    let has_rows = list.widths.len() < numbers.array.len();
    if may_doubt && has_rows && doubts::has_short_row(&list.widths) {
        doubts::check_column(text, first, &numbers, &list.widths)?;
    }
    list.nums = numbers.finish()?;
    Ok(list)
}

fn read_line(text: &str, line: usize, list: &mut List, numbers: &mut Numbers) -> Result<()> {
    let (is_code, before) = (numbers.syntax == Syntax::Code, numbers.array.len());
    let (mut tokens, mut commas, mut tabs) = (Lexer::new(text), 0, 0);
    tokens.has_decimal_comma = numbers.has_decimal_comma();
    for token in tokens {
        let rest = &text[token.at..];
        match token.kind {
            Kind::Separator if token.text == "\t" => tabs += usize::from(!is_code),
            Kind::Separator => commas += 1,
            Kind::Word if is_code && token.starts_comment() => {
                has_number(rest).then(|| numbers.reading.skip(line, ", from its comment on", rest));
                break;
            }
            Kind::Number | Kind::Word => {
                // Tabs divide cells only where nothing else does.
                let borders = if commas > 0 { commas } else { tabs };
                let is_in_place = match numbers.array.len() - before {
                    0 => borders == *list.margin.get_or_insert(borders),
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
