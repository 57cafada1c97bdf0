//! What all readers share: the user's flags, the notes so far, and the form of an error.

use clap::{Args, ValueEnum};

use crate::cli::report::tell;

/// Further skipped lines are only counted.
const MAX_NAMED_LINES: usize = 3;

#[derive(Args, Clone, Default)]
pub(super) struct Options {
    /// The form of the input [default: as it looks]
    #[arg(long, value_name = "FORMAT")]
    pub(super) input_format: Option<Format>,
    /// The column to read from a table, by name or by position from 1
    #[arg(long, value_name = "NAME")]
    pub(super) column: Option<String>,
    /// A table's first row names its columns
    #[arg(long, conflicts_with = "no_header")]
    pub(super) header: bool,
    /// A table's first row is data
    #[arg(long)]
    pub(super) no_header: bool,
    /// Each line of numbers is a game of its own
    #[arg(long, conflicts_with_all = ["column", "header", "no_header"])]
    pub(super) each_line: bool,
    /// The first number is the count of the others: check it and drop it
    #[arg(long, conflicts_with = "keep_count")]
    pub(super) drop_count: bool,
    /// Every number is part of the array, even if some look like counts
    #[arg(long)]
    pub(super) keep_count: bool,
    /// A table's row that is labelled as a total is part of the array
    #[arg(long)]
    pub(super) keep_total: bool,
    /// What stands before the decimal places, outside brackets. The other mark groups thousands
    #[arg(long, value_name = "MARK")]
    pub(super) decimal_mark: Option<Mark>,
    /// Round each number to so many decimal places, half to even
    #[arg(long, value_name = "PLACES", value_parser = clap::value_parser!(u8).range(..=38))]
    pub(super) round: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Format {
    /// Numbers without brackets. Every comma and space separates two
    Plain,
    /// One number a line, which may have thousands separators
    Column,
    /// Rows and columns, as in CSV
    Table,
    /// Lists in brackets, amid any other text
    Brackets,
    /// The JSON of requests
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Options {
    pub(super) fn is_for_table(&self) -> bool {
        self.column.is_some() || self.header || self.no_header
    }

    pub(super) fn settles_counts(&self) -> bool {
        self.drop_count || self.keep_count
    }
}

/// Of one input.
#[derive(Default)]
pub(super) struct Reading {
    pub(super) options: Options,
    pub(super) notes: Vec<String>,
    pub(super) skipped_lines: usize,
    /// That of the game that is being read.
    pub(super) point: Point,
    /// Whether each list is only a piece of one game.
    pub(super) is_in_pieces: bool,
}

/// What a game's numbers have shown a point to mean.
#[derive(Default)]
pub(super) enum Point {
    #[default]
    Unseen,
    /// About the first number such as `1.125`.
    InDoubt(anyhow::Error),
    Decimal,
}

impl Reading {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            ..Self::default()
        }
    }

    pub(super) fn in_pieces(options: &Options) -> Self {
        Self {
            is_in_pieces: true,
            ..Self::new(options)
        }
    }

    /// Fails if no number of the game has settled a doubt.
    pub(super) fn end_game(&mut self) -> anyhow::Result<()> {
        match std::mem::take(&mut self.point) {
            Point::InDoubt(error) => Err(error),
            _ => Ok(()),
        }
    }

    /// Says it once, however many games it is true of.
    pub(super) fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|said| said == note) {
            self.notes.push(note.to_owned());
        }
    }

    pub(super) fn skip(&mut self, line: usize, how: &str, text: &str) {
        self.skipped_lines += 1;
        if self.skipped_lines <= MAX_NAMED_LINES {
            let text = quote(text.trim());
            self.note(&format!("line {line} is skipped{how}: {text}"));
        }
    }

    /// For a line above the numbers.
    pub(super) fn skip_heading(&mut self, line: usize, text: &str) {
        match text.trim() {
            "\"\"" => self.skip(line, " as an empty cell", ""),
            _ => self.skip(line, " as a heading", text),
        }
    }

    /// Writes the notes, with the name of their file where there are several.
    pub(super) fn tell(&self, file: Option<&str>) {
        let (count, file) = (self.skipped_lines, file.map(|it| format!("{it}: ")));
        let total = (count > MAX_NAMED_LINES).then(|| format!("{count} lines are skipped in all"));
        for note in self.notes.iter().chain(&total) {
            tell("note", &(file.clone().unwrap_or_default() + note));
        }
    }
}

/// An error that names the line, the text and the cause.
pub(super) fn line_error(line: usize, text: &str, cause: &str) -> anyhow::Error {
    let advice = encoding_advice(text);
    anyhow::anyhow!("line {line}: {} {cause}{advice}", quote(text))
}

/// For an error about `text`, in which decoding may have replaced a byte.
pub(super) fn encoding_advice(text: &str) -> &'static str {
    match text.contains(char::REPLACEMENT_CHARACTER) {
        true => "; the file is in another encoding, so save it as UTF-8",
        false => "",
    }
}

/// The same for the last line of `text`, which starts on `line`.
pub(super) fn last_line_error(line: usize, text: &str, cause: &str) -> anyhow::Error {
    let lines = (line..).zip(text.trim_end().lines());
    let (line, last) = lines.last().unwrap_or((line, ""));
    line_error(line, last, cause)
}

/// The start of `text`, fit for a message.
pub(super) fn quote(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    let more = if start.len() < text.len() { "..." } else { "" };
    format!("{start:?}{more}")
}

/// Tells the lines of places in a text, which must be asked for in order.
pub(super) fn line_finder(text: &str) -> impl FnMut(usize) -> usize {
    let (mut line, mut offset) = (1, 0);
    move |at| {
        line += text[offset..at].matches('\n').count();
        offset = at;
        line
    }
}
