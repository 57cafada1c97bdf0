//! A table with named columns, of which one holds the numbers.

use anyhow::{Result, bail};
use regex::Regex;

use super::content::{Array, Content, Lines, line_error, quote, skipped};
use super::number::{self, Syntax};
use crate::game::Total;

/// `None` stands for runs of spaces.
const DELIMITERS: [Option<u8>; 4] = [Some(b'\t'), Some(b';'), Some(b','), None];
/// How far down a header line is looked for, and how long it may be.
const MAX_HEADER_LINE: usize = 30;
const MAX_HEADER_BYTES: usize = 1 << 16;

pub(super) struct Table<'a> {
    text: &'a str,
    delimiter: Option<u8>,
    header_line: usize,
    names: Vec<String>,
}

/// A row's line number and cells, without the empty cells at its end.
type Row = (usize, Vec<String>);

/// The rows that are not blank.
fn rows(text: &str, delimiter: Option<u8>) -> Box<dyn Iterator<Item = Row> + '_> {
    let Some(delimiter) = delimiter else {
        let words = |line: &str| line.split_whitespace().map(str::to_owned).collect();
        let rows = (1..).zip(text.lines().map(words));
        return Box::new(rows.filter(|(_, cells): &Row| !cells.is_empty()));
    };
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All);
    let records = builder.from_reader(text.as_bytes()).into_records();
    Box::new(records.filter_map(move |record| {
        let record = record.expect("valid text in memory is always read");
        let mut cells: Vec<String> = record.iter().map(str::to_owned).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        // A record's position is where the blank lines before it begin.
        let position = record.position()?;
        let blank = text[position.byte() as usize..]
            .bytes()
            .take_while(|&byte| byte == b'\n');
        Some((position.line() as usize + blank.count(), cells))
    }))
}

impl<'a> Table<'a> {
    /// Finds a header: the line that has `column`, or else a line of names
    /// right above rows of the same width.
    pub(super) fn find(text: &'a str, column: Option<&str>) -> Option<Self> {
        let top = &text[..text.floor_char_boundary(MAX_HEADER_BYTES)];
        let search = |pick: &dyn Fn(&[Row]) -> Option<usize>| {
            DELIMITERS.into_iter().find_map(|delimiter| {
                let mut rows: Vec<Row> = rows(top, delimiter).take(MAX_HEADER_LINE).collect();
                let (header_line, names) = rows.swap_remove(pick(&rows)?);
                Some(Self {
                    text,
                    delimiter,
                    header_line,
                    names,
                })
            })
        };
        let by_shape = search(&header_by_shape);
        let Some(column) = column else {
            return by_shape;
        };
        let has_column =
            |names: &[String]| names.iter().any(|name| name.eq_ignore_ascii_case(column));
        if by_shape
            .as_ref()
            .is_some_and(|table| has_column(&table.names))
        {
            return by_shape;
        }
        let is_header = |(_, names): &Row| {
            has_column(names) && !names.iter().all(|name| number::is_meant(name))
        };
        let by_name = search(&|rows| rows.iter().position(is_header));
        match column.parse::<usize>() {
            Ok(_) => by_shape.or(by_name),
            Err(_) => by_name.or(by_shape),
        }
    }

    pub(super) fn read(&self, column: Option<&str>) -> Result<Content> {
        let index = self.index_of(column)?;
        self.check_quotes()?;
        let (mut content, mut nums) = (Content::default(), Array::default());
        let line_text = |line: usize| self.text.lines().nth(line - 1).unwrap_or_default();
        // A column may end before the others do, but may have no hole.
        let (mut hole, mut last_row) = (None, Row::default());
        for (line, cells) in rows(self.text, self.delimiter) {
            if line <= self.header_line {
                content
                    .notes
                    .extend((line < self.header_line).then(|| skipped(line, line_text(line))));
                continue;
            }
            // With only spaces between cells, a short row does not show which cell it lacks.
            if cells.len() > self.names.len()
                || (self.delimiter.is_none() && cells.len() < self.names.len())
            {
                let cause = format!(
                    "has {} cells, but the header has {}",
                    cells.len(),
                    self.names.len()
                );
                bail!(line_error(line, line_text(line), &cause));
            }
            match (cells.get(index).filter(|cell| !cell.is_empty()), hole) {
                (None, _) => hole = hole.or(Some(line)),
                (Some(_), Some(hole)) => bail!(line_error(hole, line_text(hole), number::EMPTY)),
                (Some(cell), None) => {
                    let number = number::parse(cell, Syntax::Plain)
                        .map_err(|cause| line_error(line, cell, cause))?;
                    nums.push(number);
                    last_row = (line, cells);
                }
            }
        }
        if is_total(&last_row.1, &nums) {
            nums = nums.slice(0..nums.len() - 1);
            content
                .notes
                .push(format!("line {} is skipped as the total", last_row.0));
        }
        if nums.len() == 0 {
            bail!("the column {} has no numbers", quote(&self.names[index]));
        }
        content
            .notes
            .extend(hole.map(|line| format!("the column is empty from line {line} on")));
        content.games.push(Ok(nums.into()));
        Ok(content)
    }

    /// The `csv` crate lets a quote that is not closed swallow the rows below it.
    fn check_quotes(&self) -> Result<()> {
        let Some(delimiter) = self
            .delimiter
            .filter(|_| self.text.contains('"'))
            .map(char::from)
        else {
            return Ok(());
        };
        let cell = format!(r#"(?:"(?:[^"]|"")*" *|[^"{delimiter}\n][^{delimiter}\n]*)?"#);
        let cells = Regex::new(&format!(r"\A(?:{cell}(?:[{delimiter}\n]|\z))*"))?;
        let end = cells.find(self.text).map_or(0, |cells| cells.end());
        if let Some(rest) = self.text[end..].lines().next() {
            let cause = "has a quote that is not closed at the end of its cell";
            bail!(line_error(Lines::of(self.text).at(end), rest, cause));
        }
        Ok(())
    }

    fn index_of(&self, column: Option<&str>) -> Result<usize> {
        let listed = self
            .names
            .iter()
            .map(|name| quote(name))
            .collect::<Vec<_>>()
            .join(", ");
        let Some(column) = column else {
            bail!("it is a table; pick one of its columns with --column: {listed}");
        };
        let all = 0..self.names.len();
        let named: Vec<usize> = all
            .clone()
            .filter(|&i| self.names[i].eq_ignore_ascii_case(column))
            .collect();
        let position = column
            .parse::<usize>()
            .ok()
            .and_then(|position| position.checked_sub(1));
        match (&named[..], position.filter(|index| all.contains(index))) {
            (&[index], _) | (&[], Some(index)) => Ok(index),
            (&[], None) => bail!("it has no column {column:?}, only {listed}"),
            _ => {
                bail!("it has several columns named {column:?}; give the position of one: {listed}")
            }
        }
    }
}

/// Whether the last row is labelled as a total, and is one.
fn is_total(last_row: &[String], nums: &Array) -> bool {
    const LABELS: [&str; 8] = [
        "total", "totals", "subtotal", "totale", "totaal", "sum", "summe", "summa",
    ];
    let mut words = last_row
        .iter()
        .flat_map(|cell| cell.split(|c: char| !c.is_alphabetic()));
    let sums_up = |(nums, _): (Vec<i64>, u32)| {
        (nums.split_last()).is_some_and(|(&last, rest)| Total::of(rest).sum == last.into())
    };
    words.any(|word| LABELS.contains(&&*word.to_lowercase()))
        && nums.clone().scaled().is_some_and(sums_up)
}

/// A title's words may happen to be as many as the numbers below it, so a
/// table needs two rows, or text in its one row.
fn header_by_shape(rows: &[Row]) -> Option<usize> {
    let is_number = |cell: &String| number::parse(cell, Syntax::Code).is_ok();
    for (at, (_, names)) in rows.iter().enumerate() {
        if names
            .iter()
            .all(|name| name.is_empty() || number::is_meant(name))
        {
            // Numbers name columns only beside an index column without a name, as pandas writes them.
            let mut below = rows[at + 1..].iter().map(|(_, cells)| cells).peekable();
            let is_indexed =
                |cells: &Vec<String>| cells.len() == names.len() && !cells[0].is_empty();
            return (names[0].is_empty() && below.peek().is_some() && below.all(is_indexed))
                .then_some(at);
        }
        let fitting = rows[at + 1..].iter().map(|(_, cells)| cells).take(3);
        let fitting: Vec<_> = fitting.filter(|cells| cells.len() == names.len()).collect();
        let is_data = |cells: &Vec<String>| {
            cells.iter().any(is_number) && cells.iter().filter(|cell| !cell.is_empty()).count() > 1
        };
        let is_table = match (&fitting[..], rows.len() - at - 1) {
            ([only], 1) => is_data(only) && !only.iter().all(is_number),
            ([first, _, ..], _) => is_data(first),
            _ => false,
        };
        if is_table && rows[at + 1].1.iter().any(is_number) {
            return Some(at);
        }
    }
    None
}
