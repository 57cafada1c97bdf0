//! Joins Export's responses into one table: CSV, or an Arrow file.

use std::io::{BufWriter, Write};

use anyhow::{Context, Result, anyhow};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int32Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_ipc::{reader::StreamReader, writer::FileWriter};
use arrow_schema::{ArrowError, DataType};

use super::figures::Places;
use crate::wire::with_points;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(in crate::cli) enum Format {
    Csv,
    Arrow,
}

type Out<'a> = BufWriter<&'a mut dyn Write>;

pub(in crate::cli) struct TableWriter<'a> {
    format: Format,
    /// Those of each game. All 64-bit columns hold figures.
    places: &'a [u8],
    most_places: u8,
    /// Until the first rows tell the columns.
    unused: Option<Out<'a>>,
    csv: Option<Out<'a>>,
    arrow: Option<FileWriter<Out<'a>>>,
}

impl<'a> TableWriter<'a> {
    pub(in crate::cli) fn new(format: Format, places: &'a [u8], out: &'a mut dyn Write) -> Self {
        Self {
            format,
            places,
            most_places: places.iter().copied().max().unwrap_or(0),
            unused: Some(BufWriter::with_capacity(64 << 10, out)),
            csv: None,
            arrow: None,
        }
    }

    /// Adds the rows of a response.
    pub(in crate::cli) fn write(&mut self, stream: &[u8]) -> Result<()> {
        for batch in StreamReader::try_new(stream, None)? {
            match self.format {
                Format::Csv => self.write_csv(&batch?)?,
                Format::Arrow => self.write_arrow(batch?)?,
            }
        }
        Ok(())
    }

    /// No cell has a comma or a quote.
    fn write_csv(&mut self, batch: &RecordBatch) -> Result<()> {
        if let Some(out) = self.unused.take() {
            let names = Vec::from_iter(batch.schema_ref().fields().iter().map(|it| &**it.name()));
            writeln!(self.csv.insert(out), "{}", names.join(","))?;
        }
        let (out, columns) = (
            self.csv.as_mut().expect("the header is out"),
            batch.columns(),
        );
        let games = columns
            .first()
            .and_then(|it| it.as_primitive_opt::<Int32Type>());
        for (row, &game) in games
            .context("the table has no games")?
            .values()
            .iter()
            .enumerate()
        {
            let places = self.places.get(game as usize);
            let places = Places((*places.context("the table has a game too many")?).into());
            for (index, column) in columns.iter().enumerate() {
                match column.data_type() {
                    DataType::Boolean => write!(out, "{}", column.as_boolean().value(row)),
                    DataType::Int8 => {
                        write!(out, "{}", column.as_primitive::<Int8Type>().value(row))
                    }
                    DataType::Int32 => {
                        write!(out, "{}", column.as_primitive::<Int32Type>().value(row))
                    }
                    DataType::Int64 => write!(
                        out,
                        "{}",
                        places.exact(column.as_primitive::<Int64Type>().value(row))
                    ),
                    _ => out.write_all(
                        word(column, row)
                            .context("the table has a column of an unknown type")?
                            .as_bytes(),
                    ),
                }?;
                out.write_all(if index + 1 < columns.len() {
                    b","
                } else {
                    b"\n"
                })?;
            }
        }
        Ok(())
    }

    fn write_arrow(&mut self, mut batch: RecordBatch) -> Result<()> {
        if self.most_places > 0 {
            batch = with_points(&batch, self.places, self.most_places).context(
                "cannot write the games as one Arrow table; export them apart, or as CSV",
            )?;
        }
        if let Some(out) = self.unused.take() {
            self.arrow = Some(FileWriter::try_new(out, batch.schema_ref()).map_err(unwrapped)?);
        }
        self.arrow
            .as_mut()
            .expect("the schema is out")
            .write(&batch)
            .map_err(unwrapped)
    }

    pub(in crate::cli) fn finish(self) -> Result<()> {
        let arrow = self
            .arrow
            .map(FileWriter::into_inner)
            .transpose()
            .map_err(unwrapped)?;
        Ok(arrow
            .or(self.csv)
            .context("the server sent no table")?
            .flush()?)
    }
}

fn word(column: &dyn Array, row: usize) -> Option<&str> {
    let words = column.as_dictionary_opt::<Int8Type>()?;
    Some(
        words
            .values()
            .as_string_opt::<i32>()?
            .value(words.key(row)?),
    )
}

/// A failure to write must be seen as one.
fn unwrapped(error: ArrowError) -> anyhow::Error {
    match error {
        ArrowError::IoError(_, error) => anyhow!(error),
        other => anyhow!(other),
    }
}
