//! Reads columns through Arrow's PyCapsule interface.

use arrow_array::cast::AsArray;
use arrow_array::ffi::{self, FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::ffi_stream::ArrayStreamReader;
use arrow_array::types::{self, DecimalType};
use arrow_array::{Array, ArrayReader, ArrayRef, ArrowPrimitiveType, make_array};
use arrow_schema::{ArrowError, DataType, Field};
use game_analyzer::embed::with_point;
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::{COLUMN_CHUNK, Number, is_table};

/// Appends the numbers of an array of one type.
type Decode = for<'py> fn(&dyn Array, &mut Vec<Number<'py>>);

/// The chunks of a column.
pub struct Column {
    field: Field,
    chunks: Box<dyn Iterator<Item = Result<ArrayRef, ArrowError>> + Send>,
}

impl Column {
    /// `None` if `value` is not of a `wanted` type, or cannot be exported, as a pandas column cannot without pyarrow.
    fn open(value: &Bound<PyAny>, wanted: fn(&Field) -> bool) -> PyResult<Option<Self>> {
        // To export a pandas column of objects, pyarrow would convert them by rules of its own.
        if let Some(dtype) = value.getattr_opt(intern!(value.py(), "dtype"))?
            && dtype.str()? == "object"
        {
            return Ok(None);
        }
        // Exporting may use a stream up, so its type is checked first wherever it tells that.
        let import = || match is_table(value)? || declared(value)?.is_some_and(|it| !wanted(&it)) {
            true => Ok(None),
            false => Self::import(value),
        };
        match import() {
            Err(error) if error.is_instance_of::<PyException>(value.py()) => Ok(None),
            column => Ok(column?.filter(|it| wanted(&it.field))),
        }
    }

    #[allow(unsafe_code, reason = "Arrow's C interface")]
    fn import(value: &Bound<PyAny>) -> PyResult<Option<Self>> {
        let py = value.py();
        if let Some(export) = value.getattr_opt(intern!(py, "__arrow_c_array__"))? {
            let capsules: (Bound<PyCapsule>, Bound<PyCapsule>) = export.call0()?.extract()?;
            let schema = capsules.0.pointer_checked(Some(c"arrow_schema"))?;
            let array = capsules.1.pointer_checked(Some(c"arrow_array"))?;
            // SAFETY: capsules of these names hold these structs. Moving them out marks them as released.
            let (schema, array) = unsafe {
                (
                    FFI_ArrowSchema::from_raw(schema.as_ptr().cast()),
                    FFI_ArrowArray::from_raw(array.as_ptr().cast()),
                )
            };
            if schema.release().is_none() || array.is_released() {
                return Ok(None);
            }
            // SAFETY: the two were exported together, and are still alive.
            let data = unsafe { ffi::from_ffi(array, &schema) }.map_err(unreadable)?;
            let field = Field::try_from(&schema).map_err(unreadable)?;
            let chunks = Box::new(std::iter::once_with(|| Ok(make_array(data))));
            return Ok(Some(Self { field, chunks }));
        }
        let Some(export) = value.getattr_opt(intern!(py, "__arrow_c_stream__"))? else {
            return Ok(None);
        };
        let capsule: Bound<PyCapsule> = export.call0()?.cast_into()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: a capsule of this name holds this struct. Moving it out marks it as released.
        let stream = unsafe { ArrayStreamReader::from_raw(stream.as_ptr().cast()) };
        let stream = stream.map_err(unreadable)?;
        Ok(Some(Self {
            field: Field::clone(stream.field()),
            // A stream that has ended must not be asked again.
            chunks: Box::new(stream.fuse()),
        }))
    }

    /// `None` unless `games` is a column of lists of plain numbers.
    pub fn of_lists(games: &Bound<PyAny>) -> PyResult<Option<Self>> {
        Self::open(games, |field| match field.data_type() {
            DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
                decoder(item).is_some()
            }
            _ => false,
        })
    }

    pub fn next_chunk(&mut self) -> Option<PyResult<ArrayRef>> {
        Some(self.chunks.next()?.map_err(unreadable))
    }
}

#[allow(unsafe_code, reason = "Arrow's C interface")]
fn declared(value: &Bound<PyAny>) -> PyResult<Option<Field>> {
    let Some(export) = value.getattr_opt(intern!(value.py(), "__arrow_c_schema__"))? else {
        return Ok(None);
    };
    let capsule: Bound<PyCapsule> = export.call0()?.cast_into()?;
    let schema = capsule.pointer_checked(Some(c"arrow_schema"))?;
    // SAFETY: a capsule of this name holds this struct. Moving it out marks it as released.
    let schema = unsafe { FFI_ArrowSchema::from_raw(schema.as_ptr().cast()) };
    let field = schema.release().map(|_| Field::try_from(&schema));
    field.transpose().map_err(unreadable)
}

fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the Arrow column cannot be read: {error}"))
}

/// A column of plain numbers.
pub struct Numbers {
    column: Column,
    decode: Decode,
    /// What is left of the current chunk.
    rest: Option<ArrayRef>,
}

impl Numbers {
    pub fn open(nums: &Bound<PyAny>) -> PyResult<Option<Self>> {
        Ok(Column::open(nums, |it| decoder(it).is_some())?.and_then(Self::new))
    }

    pub fn of(array: ArrayRef) -> Option<Self> {
        Self::new(Column {
            field: Field::new("", array.data_type().clone(), true),
            chunks: Box::new(std::iter::once(Ok(array))),
        })
    }

    fn new(column: Column) -> Option<Self> {
        Some(Self {
            decode: decoder(&column.field)?,
            column,
            rest: None,
        })
    }

    /// Fills `out`, which is empty, with the next numbers.
    pub fn read(&mut self, out: &mut Vec<Number>) -> PyResult<()> {
        while out.len() < COLUMN_CHUNK
            && let Some(array) = (self.rest.take().map(Ok)).or_else(|| self.column.next_chunk())
        {
            let array = array?;
            let count = array.len().min(COLUMN_CHUNK - out.len());
            (self.decode)(&array.slice(0, count), out);
            self.rest = (count < array.len()).then(|| array.slice(count, array.len() - count));
        }
        Ok(())
    }
}

fn decoder(field: &Field) -> Option<Decode> {
    fn decode<'py, T>(array: &dyn Array, out: &mut Vec<Number<'py>>)
    where
        T: ArrowPrimitiveType<Native: Into<Number<'py>>>,
    {
        let array = array.as_primitive::<T>();
        match array.null_count() {
            0 => out.extend(array.values().iter().map(|&value| value.into())),
            _ => out.extend(array.iter().map(|it| it.map_or(Number::Null, Into::into))),
        }
    }
    fn decimals<T: DecimalType<Native: Into<i128>>>(array: &dyn Array, out: &mut Vec<Number>) {
        let array = array.as_primitive::<T>();
        let number = |units| with_point(units, array.scale() as u8).into();
        out.extend(array.iter().map(|it| it.map_or(Number::Null, number)));
    }
    // An extension type, such as a date of pandas, is only stored as a number.
    if field.extension_type_name().is_some() {
        return None;
    }
    Some(match field.data_type() {
        DataType::Int8 => |array, out| decode::<types::Int8Type>(array, out),
        DataType::Int16 => |array, out| decode::<types::Int16Type>(array, out),
        DataType::Int32 => |array, out| decode::<types::Int32Type>(array, out),
        DataType::Int64 => |array, out| decode::<types::Int64Type>(array, out),
        DataType::UInt8 => |array, out| decode::<types::UInt8Type>(array, out),
        DataType::UInt16 => |array, out| decode::<types::UInt16Type>(array, out),
        DataType::UInt32 => |array, out| decode::<types::UInt32Type>(array, out),
        DataType::UInt64 => |array, out| decode::<types::UInt64Type>(array, out),
        DataType::Float32 => |array, out| decode::<types::Float32Type>(array, out),
        DataType::Float64 => |array, out| decode::<types::Float64Type>(array, out),
        DataType::Decimal32(_, 0..=38) => decimals::<types::Decimal32Type>,
        DataType::Decimal64(_, 0..=38) => decimals::<types::Decimal64Type>,
        DataType::Decimal128(_, 0..=38) => decimals::<types::Decimal128Type>,
        _ => return None,
    })
}
