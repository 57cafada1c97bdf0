//! One number as it was given, and the rules that make it an exact decimal.

use game_analyzer::embed::{self, proto::Failure};
use game_analyzer::{Decimal, Error};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString, PyType};

use crate::error::{Checked, INVALID_NUMBER, failure};

pub enum Number<'py> {
    Integer(i64),
    /// Boxed, or every number would take twice the room.
    Decimal(Box<Decimal>),
    Double(f64),
    Single(f32),
    Null,
    Object(Bound<'py, PyAny>),
}

macro_rules! from_integer {
    ($($kind:ty),+) => {$(
        impl From<$kind> for Number<'_> {
            fn from(value: $kind) -> Self {
                Self::Integer(value.into())
            }
        }
    )+};
}
from_integer!(i8, i16, i32, i64, u8, u16, u32);

impl From<u64> for Number<'_> {
    fn from(value: u64) -> Self {
        i64::try_from(value).map_or_else(|_| embed::with_point(value, 0).into(), Self::Integer)
    }
}

impl From<Decimal> for Number<'_> {
    fn from(value: Decimal) -> Self {
        Self::Decimal(value.into())
    }
}

impl From<f64> for Number<'_> {
    fn from(value: f64) -> Self {
        Self::Double(value)
    }
}

impl From<f32> for Number<'_> {
    fn from(value: f32) -> Self {
        Self::Single(value)
    }
}

impl<'py> From<Bound<'py, PyAny>> for Number<'py> {
    fn from(value: Bound<'py, PyAny>) -> Self {
        if value.is_exact_instance_of::<PyInt>()
            && let Ok(integer) = value.extract()
        {
            Self::Integer(integer)
        } else if let Ok(float) = value.cast::<PyFloat>() {
            Self::Double(float.value())
        } else if value.is_none() {
            Self::Null
        } else {
            Self::Object(value)
        }
    }
}

impl Number<'_> {
    /// The number, which is `nums[index]`. A float is the shortest decimal that reads back as it,
    /// which is how Python prints it.
    pub fn to_decimal(&self, index: usize) -> Checked<Decimal> {
        let parse = |text: &str| {
            text.parse().map_err(|error| match error {
                Error::InvalidDecimal { cause } => invalid(index, cause),
                other => embed::Error::from(other).into(),
            })
        };
        Ok(match *self {
            Self::Integer(value) => Ok(value.into()),
            Self::Decimal(ref value) => Ok(**value),
            // Of two such decimals, Python and `ryu` take the even one. Rust's own formatting does not.
            Self::Double(value) if value.is_finite() => parse(ryu::Buffer::new().format(value)),
            Self::Single(value) if value.is_finite() => parse(ryu::Buffer::new().format(value)),
            Self::Double(value) => Err(invalid(index, &format!("is {value}"))),
            Self::Single(value) => Err(invalid(index, &format!("is {value}"))),
            Self::Null => Err(invalid(index, "is null")),
            Self::Object(ref value) => match Kind::of(value)? {
                Kind::Integer(value) => parse(&value.to_string()),
                Kind::Decimal | Kind::Real | Kind::Text => parse(&value.str()?.to_string_lossy()),
                Kind::Scalar(inner) => inner.to_decimal(index)?,
                Kind::Other(cause) => Err(invalid(index, &cause)),
            },
        })
    }

    /// As [`to_decimal`](Self::to_decimal), but refuses a float that stands for several integers.
    /// That is what becomes of ids and timestamps in a column with a gap.
    pub fn to_exact(&self, index: usize) -> Checked<Decimal> {
        let whole = |value: f64, mantissa_bits: u32| {
            let is_exact = value.abs() < (1u64 << mantissa_bits) as f64;
            (value.fract() == 0.0).then(|| is_exact.then_some(value as i64))
        };
        let whole = match self {
            Self::Double(value) => whole(*value, f64::MANTISSA_DIGITS),
            Self::Single(value) => whole((*value).into(), f32::MANTISSA_DIGITS),
            Self::Object(value) => match Kind::of(value)? {
                Kind::Real if is_coarse(value)? => Some(None),
                Kind::Scalar(inner) => return inner.to_exact(index),
                _ => None,
            },
            _ => None,
        };
        let rounded = "is a float so large that it may have been rounded; pass an int or a string";
        match whole {
            Some(whole) => Ok(whole
                .map(Decimal::from)
                .ok_or_else(|| invalid(index, rounded))),
            None => self.to_decimal(index),
        }
    }
}

fn invalid(index: usize, cause: &str) -> Failure {
    failure(INVALID_NUMBER, format!("nums[{index}] {cause}"))
}

/// Whether its type is too narrow to hold the next integer. Beside an `int`, NumPy 1 would widen it.
fn is_coarse(real: &Bound<PyAny>) -> PyResult<bool> {
    // A fraction is read as it prints, and NaN is refused for what it is.
    if real.extract::<f64>()?.fract() != 0.0 {
        return Ok(false);
    }
    let (size, one) = (real.abs()?, real.get_type().call1((1,))?);
    size.add(one)?.sub(size)?.ne(1)
}

/// What an object is that is no plain `int` of 64 bits, `float` or `None`.
enum Kind<'py> {
    /// Saturated, which is past every bound.
    Integer(i128),
    Decimal,
    /// Such as NumPy's narrow floats.
    Real,
    Text,
    /// What a pyarrow scalar holds.
    Scalar(Number<'py>),
    /// With why it is no number.
    Other(String),
}

impl<'py> Kind<'py> {
    fn of(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static REAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static INTEGRAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static INDEX: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let py = value.py();
        let other = || {
            let kind = value.get_type().name()?;
            Ok(Self::Other(format!("must be a number, not {kind}")))
        };
        if value.is_instance_of::<PyBool>() {
            return other();
        } else if value.is_instance_of::<PyString>() {
            return Ok(Self::Text);
        } else if value.is_instance(DECIMAL.import(py, "decimal", "Decimal")?)? {
            return Ok(Self::Decimal);
        }
        let index = INDEX.import(py, "operator", "index")?.call1((value,));
        match index.and_then(|integer| integer.extract()) {
            Ok(integer) => return Ok(Self::Integer(integer)),
            Err(error) if error.is_instance_of::<PyOverflowError>(py) => {
                return Ok(Self::Integer(i128::MAX));
            }
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {}
            Err(error) => return Err(error),
        }
        // NumPy calls a span of time integral, though it is no index.
        if value.is_instance(REAL.import(py, "numbers", "Real")?)?
            && !value.is_instance(INTEGRAL.import(py, "numbers", "Integral")?)?
        {
            return Ok(Self::Real);
        }
        let inner = super::plain(value)?;
        // Unwrapped only once, so that no object can recurse without end.
        match inner.is(value) || inner.hasattr("as_py")? {
            true => other(),
            false => Ok(Self::Scalar(inner.into())),
        }
    }
}
