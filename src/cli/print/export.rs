//! Joins Export's responses into one table: CSV, or an Arrow file.

use std::io::{BufWriter, Write};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use arrow_array::cast::AsArray;
use arrow_array::types::{Int8Type, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, Decimal128Array, RecordBatch};
use arrow_ipc::{reader::StreamReader, writer::FileWriter};
use arrow_schema::{ArrowError, DataType};

use super::figures::Places;
use crate::game::Decimal;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(in crate::cli) enum Format {
    Csv,
    Arrow,
}

type Out<'a> = BufWriter<&'a mut dyn Write>;

pub(in crate::cli) struct TableWriter<'a> {
    format: Format,
    /// Those of each game. All 64-bit columns hold figures.
    places: &'a [Places],
    most_places: u32,
    /// Until the first rows tell the columns.
    unused: Option<Out<'a>>,
    csv: Option<Out<'a>>,
    arrow: Option<FileWriter<Out<'a>>>,
}

impl<'a> TableWriter<'a> {
    pub(in crate::cli) fn new(
        format: Format,
        places: &'a [Places],
        out: &'a mut dyn Write,
    ) -> Self {
        Self {
            format,
            places,
            most_places: places.iter().map(|places| places.0).max().unwrap_or(0),
            unused: Some(BufWriter::with_capacity(64 << 10, out)),
            csv: None,
            arrow: None,
        }
    }

    /// Adds the rows of a response.
    pub(in crate::cli) fn write(&mut self, stream: &[u8]) -> Result<()> {
        for batch in StreamReader::try_new(stream, None)? {
            let (schema, columns, _) = batch?.into_parts();
            let games = columns
                .first()
                .and_then(|games| games.as_primitive_opt::<Int32Type>());
            let places = games
                .context("the table has no games")?
                .values()
                .iter()
                .map(|&game| self.places.get(game as usize).copied());
            let places = places
                .collect::<Option<Vec<_>>>()
                .context("the table has a game too many")?;
            let names = schema.fields().iter().map(|field| &**field.name());
            match self.format {
                Format::Csv => self.write_csv(names.collect(), &columns, &places)?,
                Format::Arrow => self.write_arrow(names.zip(columns), &places)?,
            }
        }
        Ok(())
    }

    /// No cell has a comma or a quote.
    fn write_csv(
        &mut self,
        names: Vec<&str>,
        columns: &[ArrayRef],
        places: &[Places],
    ) -> Result<()> {
        if let Some(out) = self.unused.take() {
            writeln!(self.csv.insert(out), "{}", names.join(","))?;
        }
        let out = self.csv.as_mut().expect("the header is out");
        for (row, &places) in places.iter().enumerate() {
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

    fn write_arrow<'n>(
        &mut self,
        columns: impl Iterator<Item = (&'n str, ArrayRef)>,
        places: &[Places],
    ) -> Result<()> {
        let columns =
            columns.map(|(name, column)| Ok((name, self.with_point(column, places)?, false)));
        let batch = RecordBatch::try_from_iter_with_nullable(columns.collect::<Result<Vec<_>>>()?)?;
        if let Some(out) = self.unused.take() {
            self.arrow = Some(FileWriter::try_new(out, batch.schema_ref()).map_err(unwrapped)?);
        }
        self.arrow
            .as_mut()
            .expect("the schema is out")
            .write(&batch)
            .map_err(unwrapped)
    }

    /// If any game has decimals, figures are of Arrow's decimal type.
    fn with_point(&self, column: ArrayRef, places: &[Places]) -> Result<ArrayRef> {
        let Some(figures) = column
            .as_primitive_opt::<Int64Type>()
            .filter(|_| self.most_places > 0)
        else {
            return Ok(column);
        };
        let rescale = |(&units, places): (&i64, &Places)| {
            let units = i128::from(units).checked_mul(10i128.pow(self.most_places - places.0));
            units.filter(|units| units.unsigned_abs() < Decimal::BOUND)
        };
        let figures = figures
            .values()
            .iter()
            .zip(places)
            .map(rescale)
            .collect::<Option<Vec<_>>>();
        let figures = figures.context("the games' figures need more than 38 digits in one column; export them apart, or as CSV")?;
        Ok(Arc::new(
            Decimal128Array::from(figures).with_precision_and_scale(38, self.most_places as i8)?,
        ))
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
