//! Numbers with separators between them, perhaps under a heading or inside brackets.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail, ensure};
use regex::Regex;

use super::{Content, ambiguity::Layout, fault, number, quote, skipped};

/// What may come before the first number: `nums = [`, `array([`, `scores:`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\s*(?<label>[\p{L}_][^=:,;\n]*[=:]\s*)?(?<bracket>(?:(?:np\.|numpy\.)?array\(|vec!)?[\[({])?";
    Regex::new(pattern).expect("the pattern is valid")
});
static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\])}](?:(?:,\s*(?:dtype=[\w.']+|shape=\([0-9]+,\)))*\))?[\s;,]*$")
        .expect("the pattern is valid")
});

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ',' | ';')
}

/// The cells of a line, without their quotes, each with the separators before it.
fn cells(mut line: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (gap, rest) = line.split_at(line.find(|character| !is_separator(character))?);
        let quoted = [('"', '"'), ('\'', '\''), ('“', '”')]
            .iter()
            .find_map(|&(open, close)| {
                let (cell, after) = rest.strip_prefix(open)?.split_once(close)?;
                after
                    .chars()
                    .next()
                    .is_none_or(is_separator)
                    .then_some((cell, after))
            });
        let cell;
        (cell, line) =
            quoted.unwrap_or_else(|| rest.split_at(rest.find(is_separator).unwrap_or(rest.len())));
        Some((gap, cell))
    })
}

/// How many cell borders a gap has. Tabs are borders only where nothing else is.
fn borders(gap: &str, bracketed: bool) -> usize {
    match gap.matches([',', ';']).count() {
        0 if !bracketed => gap.matches('\t').count(),
        count => count,
    }
}

/// Whether a line is mostly words. A lone `Label: 7` counts, if more lines follow.
///
/// Right under a column's name, `about 12` is a spoilt number rather than a second title.
fn is_heading(line: &str, is_last: bool, under_name: bool) -> bool {
    let opening = OPENING.captures(line).expect("every part is optional");
    let rest = &line[opening.get_match().end()..];
    let meant: Vec<bool> = cells(rest)
        .take(64)
        .map(|(_, cell)| number::is_meant(cell))
        .collect();
    let numbers = meant.iter().filter(|&&meant| meant).count();
    let words = meant.len() - numbers;
    match (opening.name("label"), opening.name("bracket")) {
        (None, None) if meant.is_empty() => true,
        (_, Some(_)) => numbers == 0 && words > 0 && !is_last,
        (Some(_), None) => (numbers <= 1 && !is_last) || numbers <= words,
        (None, None) if under_name || meant.first() == Some(&true) => numbers < words,
        (None, None) => numbers <= words,
    }
}

pub(super) fn read(text: &str) -> Result<Content> {
    let (mut notes, mut body, mut first_line) = (Vec::new(), text.trim_end(), 1);
    let mut under_name = false;
    loop {
        let (line, rest) = body.split_once('\n').unwrap_or((body, ""));
        if !is_heading(line, rest.is_empty(), under_name) {
            break;
        }
        if rest.is_empty() {
            return Err(fault(
                first_line,
                line,
                "is not a list of numbers, and none follows",
            ));
        }
        if !line.chars().all(is_separator) {
            notes.push(skipped(first_line, line));
        }
        under_name = cells(line).count() == 1;
        (body, first_line) = (rest, first_line + 1);
    }
    let mut content = read_body(body, first_line, &fault)?;
    content.notes.splice(0..0, notes);
    Ok(content)
}

pub(super) fn read_arguments(text: &str) -> Result<Vec<i64>> {
    ensure!(cells(text).next().is_some(), "the arguments hold no number");
    let content = read_body(text, 1, &|_, text, cause| {
        anyhow!("{} {cause}", quote(text))
    })?;
    Ok(content.game.nums)
}

fn read_body(
    body: &str,
    first_line: usize,
    fault: &dyn Fn(usize, &str, &str) -> anyhow::Error,
) -> Result<Content> {
    let opening = OPENING.captures(body).expect("every part is optional");
    let bracketed = opening.name("bracket").is_some();
    let mut inside = &body[opening.get_match().end()..];
    if bracketed {
        let last_line = || (first_line..).zip(body.lines()).last().unwrap_or_default();
        let closing = CLOSING.find(inside).ok_or_else(|| {
            let (line, text) = last_line();
            fault(
                line,
                text,
                "should end in a closing bracket; is the list cut off?",
            )
        })?;
        inside = &inside[..closing.start()];
    }

    let (mut content, mut layout) = (Content::default(), Layout::default());
    let nums = &mut content.game.nums;
    let mut indent = None;
    for (line, text) in (first_line..).zip(inside.lines()) {
        let start = nums.len();
        for (index, (gap, cell)) in cells(text).enumerate() {
            let borders = borders(gap, bracketed);
            // Empty columns to the left of all numbers are only a margin.
            let allowed = if index == 0 {
                *indent.get_or_insert(borders)
            } else {
                1
            };
            if borders > allowed || (index == 0 && borders < allowed) || cell.trim().is_empty() {
                bail!(fault(line, text, number::EMPTY));
            }
            nums.push(number::parse(cell).map_err(|cause| fault(line, cell, cause))?);
        }
        if !bracketed && nums.len() > start {
            layout.add(line, text, nums.len() - start);
        }
    }
    if let Some((line, text, cause)) = layout.doubt(nums) {
        bail!(fault(line, text, cause));
    }
    content.lone_first = layout.has_lone_first();
    if indent > Some(0) {
        content
            .notes
            .push("the empty cells before the numbers are skipped".to_owned());
    }
    if let Some(width) = layout.grid_width() {
        content.notes.push(format!("the lines of {width} numbers are read one after another; to pick a column, add a header line and use --column"));
    }
    Ok(content)
}
