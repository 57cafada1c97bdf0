//! A table. A column of numbers is one game, and a column of lists is one game a row.

use anyhow::{Context, Result, bail, ensure};
use regex::regex;

use super::number::{EMPTY, Numbers, Syntax, has_number, is_meant};
use super::reading::{Options, Reading, encoding_advice, line_error, quote};
use super::rows::{self, Row, SPACES, is_list, position_of};
use super::{brackets, counts, fields, lexer::lines, totals};
use crate::cli::game::{Game, Games, parse_moves};

const NO_TOTAL: &str = "says that it is a total, but is not a last row with the sum of the others; remove it, or play it with --keep-total";

fn cell(row: &Row, index: usize) -> &str {
    row.1.get(index).map_or("", String::as_str)
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Games> {
    let (delimiter, top) = rows::find(text, &reading.options).context("it has no table")?;
    rows::check_quotes(text, delimiter)?;
    let (start, first) = &top[0];
    let below = rows::rows(text, delimiter).skip_while(|row| row.0 <= *start);
    let (index, has_header) = choose_column(&top, below, &reading.options)?;
    let is_named =
        (reading.options.column.as_ref()).is_some_and(|it| first[index].eq_ignore_ascii_case(it));
    if !is_named && let Some(title) = rows::as_wide_above(text, delimiter, &top[0]) {
        let cause = format!(
            "is a row without its number, unless line {title} is only a title; give the --column by its name"
        );
        let row = text.lines().nth(title).unwrap_or_default();
        bail!(line_error(title + 1, row, &cause));
    }
    let headings = lines(text, 1).take_while(|it| it.0 < *start);
    headings.for_each(|(line, text)| reading.skip_heading(line, text));
    if has_header && has_number(&first[index]) {
        reading.skip(*start, " as the header", &first[index]);
    } else if !has_header && !reading.options.no_header && first.len() > 1 {
        let advice = "--header makes it the header";
        reading.note(&format!("line {start} is data; {advice}"));
    }
    let has_lists = top.iter().any(|row| is_list(cell(row, index)));
    let played = position_of(first, "played").filter(|&it| has_lists && it != index);
    let others = (0..first.len()).filter(|&it| it != index && Some(it) != played);
    if let Some(names) = listed(others.clone(), first, has_header) {
        reading.note(&format!("the other columns are skipped: {names}"));
    }

    let shown = |row: &Row| row.1.join(&delimiter.to_string());
    // With only spaces between cells, a short row does not show which cell it lacks.
    let check = |row: Row| match row.1.len() {
        width if width == first.len() || (width < first.len() && delimiter != SPACES) => Ok(row),
        width => {
            let cause = format!("has {width} cells, but line {start} has {}", first.len());
            Err(line_error(row.0, &shown(&row), &cause))
        }
    };
    let data = start + usize::from(has_header);
    let rows = rows::rows(text, delimiter).skip_while(|row| row.0 < data);
    if has_lists {
        let mut game = |row: Row| {
            for at in others.clone().filter(|_| has_header) {
                let checked = fields::check_ignored(&first[at], cell(&row, at));
                checked.with_context(|| format!("line {}", row.0))?;
            }
            let nums = brackets::read_list(cell(&row, index), row.0, reading)?;
            let played = parse_moves(played.map_or("", |it| cell(&row, it)));
            let played = played.with_context(|| format!("line {}", row.0))?;
            Ok(Game { nums, played })
        };
        return Ok(rows.map(|row| game(check(row)?)).collect());
    }

    // A column may end before the others do, but may have no hole.
    let seeks_total = !reading.options.keep_total;
    let is_total = |row: &Row| {
        seeks_total && (others.clone()).any(|at| totals::is_label(cell(row, at), &first[index]))
    };
    let (mut numbers, mut hole) = (Numbers::new(reading, Syntax::Plain), None::<Row>);
    let mut last = (*start, Vec::new());
    for row in rows.map(check) {
        let row = row?;
        if cell(&row, index).is_empty() {
            hole.get_or_insert(row);
            continue;
        } else if let Some(hole) = &hole {
            bail!(line_error(hole.0, &shown(hole), EMPTY));
        } else if is_total(&last) {
            bail!(line_error(last.0, &shown(&last), NO_TOTAL));
        } else if first.len() == 1 && row.0 > last.0 + 1 {
            numbers.reading.skip(last.0 + 1, " as an empty cell", "");
        }
        numbers.push(row.0, cell(&row, index))?;
        last = row;
    }
    let mut nums = numbers.finish()?;
    let ends_in_sum = || totals::ends_in_sum(&nums, reading.options.round);
    let mentions_total = regex!(r"(?i)\btotal").is_match(&shown(&last));
    if is_total(&last) {
        ensure!(ends_in_sum(), line_error(last.0, &shown(&last), NO_TOTAL));
        nums = nums.slice(0..nums.len() - 1);
        reading.skip(last.0, " as the total", &shown(&last));
    } else if seeks_total && mentions_total && ends_in_sum() {
        let cause = "may be the total or a number of the game; label it Total, or play it with --keep-total";
        bail!(line_error(last.0, &shown(&last), cause));
    }
    ensure!(nums.len() > 0, "the column has no numbers");
    if !has_header {
        counts::check_top(counts::alone_on_top(text), nums.len() - 1, &reading.options)?;
    }
    hole.inspect(|it| reading.note(&format!("the column is empty from line {} on", it.0)));
    Ok(vec![Ok(nums.into())])
}

/// By name or else by position, and past twenty only by their count.
fn listed(columns: impl Iterator<Item = usize>, first: &[String], named: bool) -> Option<String> {
    let name = |at: usize| named.then(|| quote(&first[at]));
    let mut names = Vec::from_iter(columns.map(|at| name(at).unwrap_or((at + 1).to_string())));
    if names.len() > 20 {
        names.splice(20.., [format!("and {} more", names.len() - 20)]);
    }
    (!names.is_empty()).then(|| names.join(", "))
}

/// The only column in which these rows have numbers. A date is none.
fn only_numeric_column(rows: impl Iterator<Item = Row>) -> Option<usize> {
    let date = regex!(r"^[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}\b");
    let mut columns = rows.flat_map(|(_, cells)| {
        let cells = cells.into_iter().enumerate();
        cells.filter_map(|(at, cell)| (has_number(&cell) && !date.is_match(&cell)).then_some(at))
    });
    let first = columns.next()?;
    columns.all(|at| at == first).then_some(first)
}

/// The column's index, and whether the first row is a header. It is data if that cell is a number or a list.
fn choose_column(
    top: &[Row],
    below: impl Iterator<Item = Row>,
    options: &Options,
) -> Result<(usize, bool)> {
    let (first, all) = (&top[0].1, 0..top[0].1.len());
    let names = listed(all.clone(), first, !options.no_header).unwrap_or_default();
    let is_data = |at: usize| {
        let is_value = is_meant(&first[at]) || is_list(&first[at]);
        options.no_header || (is_value && !options.header && !rows::has_index(top))
    };
    let Some(column) = &options.column else {
        let has_lists = |&at: &usize| top.iter().any(|row| is_list(cell(row, at)));
        let others = all.filter(|&it| Some(it) != position_of(first, "played"));
        let lists = Vec::from_iter(others.filter(has_lists));
        return match (&lists[..], position_of(first, "nums").filter(has_lists)) {
            (_, Some(index)) | (&[index], _) => Ok((index, !is_data(index))),
            _ if first.len() == 1 => Ok((0, !is_data(0))),
            // A column with no name is an index.
            _ => match only_numeric_column(below).filter(|&at| !cell(&top[0], at).is_empty()) {
                Some(index) => Ok((index, !is_data(index))),
                None => bail!(
                    "it is a table, unless --input-format says otherwise; pick a --column: {names}"
                ),
            },
        };
    };
    let position = all.clone().find(|at| column.parse() == Ok(at + 1));
    let is_named = |&at: &usize| !options.no_header && first[at].eq_ignore_ascii_case(column);
    match (&Vec::from_iter(all.filter(is_named))[..], position) {
        (_, Some(index)) if is_data(index) => Ok((index, false)),
        (&[index], _) | (&[], Some(index)) => Ok((index, true)),
        (&[], None) => bail!(
            "it has no column {column:?}, only {names}{}",
            encoding_advice(&names)
        ),
        _ => bail!("it has several columns named {column:?}; give the position of one: {names}"),
    }
}
