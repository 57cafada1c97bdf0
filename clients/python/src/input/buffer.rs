//! Reads arrays through the buffer protocol. `memoryview` undoes their strides.

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView, PySlice};

use super::{COLUMN_CHUNK, Number, is_text};

/// Appends the numbers that these bytes hold.
type Decode = for<'py> fn(&[u8], &mut Vec<Number<'py>>);

/// A 2-D array, or a 1-D one as rows of one number.
pub struct Rows {
    view: Py<PyMemoryView>,
    decode: Decode,
    next_row: usize,
    pub rows: usize,
    pub width: usize,
}

impl Rows {
    /// `None` unless `array` has so many dimensions of plain numbers.
    pub fn open(array: &Bound<PyAny>, dimensions: usize) -> PyResult<Option<Self>> {
        let py = array.py();
        let view = match PyMemoryView::from(array) {
            Ok(view) => view,
            Err(error) if error.is_instance_of::<PyException>(py) => return Ok(None),
            Err(error) => return Err(error),
        };
        // The buffer of a masked array would also show what is masked.
        if is_text(array) || array.hasattr(intern!(py, "mask"))? {
            return Ok(None);
        }
        let shape: Vec<usize> = view.getattr(intern!(py, "shape"))?.extract()?;
        let (rows, width) = match (dimensions, &shape[..]) {
            (1, &[rows]) => (rows, 1),
            (2, &[rows, width @ 1..=COLUMN_CHUNK]) => (rows, width),
            _ => return Ok(None),
        };
        // NumPy's scalar dates have no length, but a buffer of their raw bytes.
        if !array.hasattr(intern!(py, "__len__"))? {
            return Ok(None);
        }
        let format: String = view.getattr(intern!(py, "format"))?.extract()?;
        let size = view.getattr(intern!(py, "itemsize"))?.extract()?;
        Ok(decoder(&format, size).map(|decode| Self {
            view: view.unbind(),
            decode,
            next_row: 0,
            rows,
            width,
        }))
    }

    pub fn count(&self) -> usize {
        self.rows.saturating_mul(self.width)
    }

    /// Appends the numbers of the next rows.
    pub fn read<'py>(&mut self, py: Python<'py>, out: &mut Vec<Number<'py>>) -> PyResult<()> {
        let start = self.next_row;
        self.next_row = self.rows.min(start + COLUMN_CHUNK / self.width);
        if start < self.next_row {
            let rows = PySlice::new(py, start.cast_signed(), self.next_row.cast_signed(), 1);
            let bytes =
                (self.view.bind(py).get_item(rows)?).call_method0(intern!(py, "tobytes"))?;
            (self.decode)(bytes.cast::<PyBytes>()?.as_bytes(), out);
        }
        Ok(())
    }
}

/// `format` is in the syntax of Python's `struct`.
fn decoder(format: &str, size: usize) -> Option<Decode> {
    let (is_big_endian, code) = match *format.as_bytes() {
        [b'>' | b'!', code] => (true, code),
        [b'<', code] => (false, code),
        [b'@' | b'=', code] | [code] => (cfg!(target_endian = "big"), code),
        _ => return None,
    };
    macro_rules! decode {
        ($kind:ty) => {
            match is_big_endian {
                true => decode!($kind, from_be_bytes),
                false => decode!($kind, from_le_bytes),
            }
        };
        ($kind:ty, $read:ident) => {
            |bytes, out| {
                out.extend(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|it| Number::from(<$kind>::$read(*it))),
                )
            }
        };
    }
    let is_integer = b"bhilqn".contains(&code.to_ascii_lowercase());
    Some(match (code, size) {
        (b'f', 4) => decode!(f32),
        (b'd', 8) => decode!(f64),
        _ if !is_integer => return None,
        (b'a'.., 1) => decode!(i8),
        (b'a'.., 2) => decode!(i16),
        (b'a'.., 4) => decode!(i32),
        (b'a'.., 8) => decode!(i64),
        (_, 1) => decode!(u8),
        (_, 2) => decode!(u16),
        (_, 4) => decode!(u32),
        (_, 8) => decode!(u64),
        _ => return None,
    })
}
