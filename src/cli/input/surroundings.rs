//! The text around the lists or requests of a file. It is skipped, unless a game would be lost with it.

use std::ops::Range;

use anyhow::{Result, bail};

use super::content::{line_error, quote};
use super::list::cells;
use super::number::{self, Syntax};

pub(super) const CUT_OFF: &str = "should end in a closing bracket; is the list cut off?";
/// Stands where a list was. No text has it.
const HOLE: &str = "\0";

/// How many numbers outside `spans` could themselves be a list.
pub(super) fn loose_numbers(text: &str, spans: &[Range<usize>]) -> usize {
    without(text, spans).lines().map(loose_in).sum()
}

/// All of a line that is nothing but numbers, or else those that stand in a row beside a list.
fn loose_in(line: &str) -> usize {
    let kinds: Vec<bool> = cells(line).map(|(_, cell)| is_number(cell)).collect();
    let longest = kinds
        .split(|&is_number| !is_number)
        .map(<[_]>::len)
        .max()
        .unwrap_or(0);
    if longest == kinds.len() || (longest > 1 && line.contains(HOLE)) {
        longest
    } else {
        0
    }
}

fn is_number(cell: &str) -> bool {
    cell != HOLE && number::parse(cell, Syntax::Code).is_ok()
}

/// Notes the lines outside `spans`. Fails where they show that numbers would be lost.
pub(super) fn notes(text: &str, spans: &[Range<usize>]) -> Result<Vec<String>> {
    let rest = without(text, spans);
    // Whether all of the text is one list of lists.
    let is_outer = rest.trim_start().starts_with('[') && rest.trim_end().ends_with(']');
    let mut skipped = Vec::new();
    for (line, (rest, text)) in (1..).zip(rest.lines().zip(text.lines())) {
        if matches!(rest.trim().trim_end_matches(','), "..." | "…") {
            bail!(line_error(line, text.trim(), number::LEFT_OUT));
        } else if is_outer
            && cells(&rest.replace(['[', ']'], " ")).any(|(_, cell)| number::is_meant(cell))
        {
            bail!(line_error(
                line,
                text,
                "has numbers outside the list's brackets, or a game that is missing"
            ));
        } else if let Some((_, after)) = rest.rsplit_once(HOLE) {
            if cells(after).next().is_some_and(|(_, cell)| is_number(cell)) {
                bail!(line_error(
                    line,
                    text,
                    "has numbers outside the list's brackets"
                ));
            }
            skipped.extend((loose_in(rest) > 0).then_some((line, text)));
        } else if rest.contains(char::is_alphanumeric) {
            skipped.push((line, text));
        }
    }
    if rest.trim_start().starts_with(['[', '{'])
        && rest.matches(['[', '{']).count() > rest.matches([']', '}']).count()
    {
        let (last, text) = (1..)
            .zip(text.trim_end().lines())
            .last()
            .unwrap_or_default();
        bail!(line_error(last, text, CUT_OFF));
    }
    let more = match skipped.len() {
        0 | 1 => String::new(),
        count => format!(", and {} more", count - 1),
    };
    let note = |&(line, text): &(usize, &str)| {
        format!(
            "line {line} is skipped, apart from any list: {}{more}",
            quote(text.trim())
        )
    };
    Ok(skipped.first().map(note).into_iter().collect())
}

/// `text` with a hole on each line of each span.
fn without(text: &str, spans: &[Range<usize>]) -> String {
    let (mut rest, mut end) = (String::new(), 0);
    for span in spans {
        rest += &text[end..span.start];
        rest += HOLE;
        text[span.clone()]
            .matches('\n')
            .for_each(|_| rest.extend(["\n", HOLE]));
        end = span.end;
    }
    rest + &text[end..]
}
