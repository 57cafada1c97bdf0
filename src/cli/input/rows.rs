//! Finds a table in a text: what divides its cells, and where it starts.

use anyhow::{Result, bail};
use regex::{Regex, regex};

use super::number::{is_meant, is_number};
use super::reading::{Format, Mark, Options, line_error, line_finder};

/// Stands for runs of white space.
pub(super) const SPACES: char = ' ';
const DELIMITERS: [char; 4] = ['\t', ';', ',', SPACES];
/// No text has it, so each line is one cell.
const NONE: char = '\0';
/// How far down a table's start is looked for.
const TOP_ROWS: usize = 30;

/// A row's line and cells, without the empty cells at its end.
pub(super) type Row = (usize, Vec<String>);
/// A table's delimiter and first rows, from the one that may be its header.
pub(super) type Top = (char, Vec<Row>);

/// The rows that are not blank.
pub(super) fn rows(text: &str, delimiter: char) -> impl Iterator<Item = Row> {
    let (mut csv, is_spaced) = (csv::ReaderBuilder::new(), delimiter == SPACES);
    csv.delimiter(delimiter as u8).quoting(!is_spaced);
    csv.has_headers(false).flexible(true);
    let records = csv.from_reader(text.as_bytes()).into_records();
    records.filter_map(move |record| {
        let record = record.expect("valid text in memory is always read");
        let (mut cells, mut open) = (Vec::<String>::new(), None);
        let divides = |c: char| is_spaced && c.is_whitespace();
        let parts = record.iter().flat_map(|it| it.split(divides));
        for cell in parts.filter(|it| !(is_spaced && it.is_empty())) {
            open = cell.trim().starts_with('[').then_some(cells.len()).or(open);
            cells.push(cell.trim().to_owned());
            // A list is one cell, even without quotes.
            if let Some(start) = open.take_if(|_| cell.trim().ends_with(']')) {
                let list = cells.split_off(start).join(&delimiter.to_string());
                cells.push(list);
            }
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        // A record's position is where the blank lines before it begin.
        let (line, rest) = (record.position()?.line(), record.position()?.byte());
        let blank = text[rest as usize..].find(|c| c != '\n')?;
        Some((line as usize + blank, cells))
    })
}

/// The `csv` crate lets a quote that is not closed swallow the rows below it.
pub(super) fn check_quotes(text: &str, delimiter: char) -> Result<()> {
    let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"{delimiter}\n][^{delimiter}\n]*)?"#);
    let cells = Regex::new(&format!(r"\A(?:{cell}(?:[{delimiter}\n]|\z))*"))?;
    let end = cells.find(text).map_or(0, |cells| cells.end());
    if let Some(rest) = text[end..].lines().next().filter(|_| delimiter != SPACES) {
        let cause = "has a quote that is not closed at the end of its cell";
        bail!(line_error(line_finder(text)(end), rest, cause));
    }
    Ok(())
}

pub(super) fn is_list(cell: &str) -> bool {
    cell.starts_with(['[', '{', '('])
        && regex!(r#"^[\[{]\s*["']?(?:np\.|[-+.\d\]}])|^\([-\d.]+, "#).is_match(cell)
}

pub(super) fn position_of(names: &[String], name: &str) -> Option<usize> {
    names.iter().position(|it| it.eq_ignore_ascii_case(name))
}

fn search(
    text: &str,
    delimiters: &[char],
    start: impl Fn(&[Row], char) -> Option<usize>,
) -> Option<Top> {
    delimiters.iter().find_map(|&delimiter| {
        let top = Vec::from_iter(rows(text, delimiter).take(TOP_ROWS));
        Some((delimiter, top[start(&top, delimiter)?..].to_vec()))
    })
}

/// Names right above a row with one list, or with several of which one is `nums`.
pub(super) fn of_lists(text: &str) -> Option<Top> {
    search(text, &DELIMITERS, |rows, delimiter| {
        let opens = |cell: &&String| is_list(cell) || cell.starts_with("[[");
        let lists = |row: &Row| row.1.iter().filter(opens).count();
        let at = rows.iter().position(|it| lists(it) > 0)?.checked_sub(1)?;
        let (names, row) = (&rows[at].1, &rows[at + 1]);
        let has = |name| position_of(names, name).is_some();
        let fits = row.1.len() == names.len() && (has("nums") || lists(row) == 1);
        let is_name = |it: &String| !is_meant(it) && !it.contains(['[', '=']);
        let is_header = names.len() > 1 && names.iter().all(is_name);
        (is_header && (has("played") || (fits && delimiter != SPACES))).then_some(at)
    })
}

/// A row with text, right above rows of numbers that have the same width. A title's words may
/// happen to be as many as the numbers below it, so it takes two rows, or text in the only one.
pub(super) fn of_numbers(text: &str, options: &Options) -> Option<Top> {
    let numbers = |row: &Row| row.1.iter().filter(|it| is_number(it)).count();
    let is_data =
        |row: &Row| numbers(row) > 0 && row.1.iter().filter(|it| !it.is_empty()).count() > 1;
    search(text, &DELIMITERS, |rows, delimiter| {
        let may_be_short = delimiter != SPACES || options.is_for_table();
        let end = rows.iter().take_while(|row| !is_numeric(row)).count();
        let is_start = |&at: &usize| {
            let (width, below) = (rows[at].1.len(), &rows[at + 1..]);
            match Vec::from_iter(below.iter().take(3).filter(|it| it.1.len() == width))[..] {
                [only] if below.len() == 1 && may_be_short => {
                    is_data(only) && numbers(only) < width
                }
                [first, _, ..] => is_data(first) && numbers(&below[0]) > 0,
                _ => false,
            }
        };
        let by_index = has_index(&rows[end..]).then_some(end);
        (0..end).find(is_start).or(by_index)
    })
}

/// The line of the highest row that is as wide as a table's `first`, and stands above it with no blank line between.
pub(super) fn as_wide_above(text: &str, delimiter: char, first: &Row) -> Option<usize> {
    let above = Vec::from_iter(rows(text, delimiter).take_while(|row| row.0 < first.0));
    let adjoining =
        (above.into_iter().rev().zip(1..)).take_while(|(row, up)| row.0 + up == first.0);
    let as_wide = |row: &Row| row.1.len() == first.1.len() && row.1.len() > 1;
    adjoining
        .map(|it| it.0)
        .filter(as_wide)
        .last()
        .map(|row| row.0)
}

fn is_numeric(row: &Row) -> bool {
    row.1.iter().all(|it| it.is_empty() || is_meant(it))
}

/// Numbers name columns beside an index column without a name, as pandas writes them.
pub(super) fn has_index(rows: &[Row]) -> bool {
    let is_indexed = |row: &Row| row.1.len() == rows[0].1.len() && !row.1[0].is_empty();
    rows.len() > 1 && rows[0].1[0].is_empty() && rows[1..].iter().all(is_indexed)
}

/// For a text that is known to be a table. It may have no header, or only one column.
pub(super) fn find(text: &str, options: &Options) -> Option<Top> {
    let first_number = |rows: &[Row], _| Some(rows.iter().position(is_numeric)?.saturating_sub(1));
    if options.input_format == Some(Format::Column) {
        return search(text, &[NONE], first_number);
    }
    let column = options.column.as_deref();
    let has_column = |row: &Row| column.is_some_and(|it| position_of(&row.1, it).is_some());
    let is_position = column.is_none_or(|it| it.parse::<usize>().is_ok());
    let by_shape = of_lists(text).or_else(|| of_numbers(text, options));
    let by_name = |rows: &[Row], _| rows.iter().position(|it| has_column(it) && !is_numeric(it));
    let first_row = |rows: &[Row], delimiter| {
        let is_mark = delimiter == ',' && options.decimal_mark == Some(Mark::Comma);
        let is_data = |row: &Row| is_numeric(row) || row.1.iter().any(|it| is_list(it));
        (rows.iter()).position(|it| it.1.len() > 1 && is_data(it) && !is_mark)
    };
    let fits = |top: &Top| is_position || has_column(&top.1[0]);
    (by_shape.clone().filter(fits))
        .or_else(|| search(text, &DELIMITERS, by_name).or(by_shape))
        .or_else(|| search(text, &DELIMITERS, first_row))
        .or_else(|| search(text, &[NONE], first_number))
}
