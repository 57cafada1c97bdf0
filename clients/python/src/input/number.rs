//! One number as it was given, and the rules that make it an integer or an exact decimal.

use game_analyzer::{Decimal, Error};
use pyo3::exceptions::{PyOverflowError, PyTypeError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString, PyType};

/// Stands in for any number that Solve would refuse as SCORE_OVERFLOW, however long its text.
const TOO_LARGE_TO_SOLVE: &str = "1e38";
const FRACTION: &str = "is a fraction; only solve takes those";
const ROUNDED: &str = "is a float so large that it may have been rounded";
const PAST_64_BITS: &str = "is outside the range of int64; only solve takes it";

/// The value, or what is wrong with the number. The outer error is Python's own.
type Checked<T> = PyResult<Result<T, String>>;

pub enum Number<'py> {
    Integer(i64),
    /// Past `i64::MAX`.
    Unsigned(u64),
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
        i64::try_from(value).map_or(Self::Unsigned(value), Self::Integer)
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
    pub fn to_integer(&self) -> Checked<i64> {
        let wrong = |cause: &str| Ok(Err(cause.to_owned()));
        match self {
            Self::Integer(value) => Ok(Ok(*value)),
            Self::Unsigned(_) => wrong(PAST_64_BITS),
            Self::Single(value) => Ok(whole((*value).into(), f32::MANTISSA_DIGITS)),
            Self::Double(value) => Ok(whole(*value, f64::MANTISSA_DIGITS)),
            Self::Null => wrong("is null"),
            Self::Object(value) => match Kind::of(value)? {
                Kind::Integer(value) => Ok(value.try_into().map_err(|_| PAST_64_BITS.to_owned())),
                Kind::Decimal => match value.str()?.to_str()?.parse::<Decimal>() {
                    Ok(it) if it.places() > 0 => wrong(FRACTION),
                    Ok(it) => Ok(it.units().try_into().map_err(|_| PAST_64_BITS.to_owned())),
                    Err(Error::InvalidDecimal { cause }) => wrong(cause),
                    Err(_) => wrong(PAST_64_BITS),
                },
                Kind::Real => match value.extract::<f64>()? {
                    float if !float.is_nan() && value.ne(float)? => {
                        wrong("is neither an integer nor a whole float")
                    }
                    float if float.fract() == 0.0 && is_coarse(value)? => wrong(ROUNDED),
                    float => Self::Double(float).to_integer(),
                },
                Kind::Text => wrong("is a string; only solve takes those"),
                Kind::Scalar(inner) => inner.to_integer(),
                Kind::Other(cause) => Ok(Err(cause)),
            },
        }
    }

    /// A float is the shortest decimal that reads back as it, which is how Python prints it.
    /// Of two such decimals, Python and `ryu` take the even one, where Rust's own formatting does not.
    pub fn to_decimal(&self) -> Checked<String> {
        let text = match self {
            Self::Integer(value) => value.to_string(),
            Self::Unsigned(value) => value.to_string(),
            Self::Double(value) if value.is_finite() => ryu::Buffer::new().format(*value).into(),
            Self::Single(value) if value.is_finite() => ryu::Buffer::new().format(*value).into(),
            Self::Double(_) | Self::Single(_) | Self::Null => {
                return Ok(self.to_integer()?.map(|value| value.to_string()));
            }
            Self::Object(value) => match Kind::of(value)? {
                Kind::Integer(value) => value.to_string(),
                Kind::Decimal | Kind::Real | Kind::Text => value.str()?.to_string_lossy().into(),
                Kind::Scalar(inner) => return inner.to_decimal(),
                Kind::Other(cause) => return Ok(Err(cause)),
            },
        };
        Ok(match text.parse::<Decimal>() {
            Ok(_) => Ok(text),
            Err(Error::InvalidDecimal { cause }) => Err(cause.to_owned()),
            Err(_) => Ok(TOO_LARGE_TO_SOLVE.to_owned()),
        })
    }
}

/// From 2^`mantissa_bits` on, a float stands for several integers.
fn whole(value: f64, mantissa_bits: u32) -> Result<i64, String> {
    if !value.is_finite() {
        Err(format!("is {value}"))
    } else if value.fract() != 0.0 {
        Err(FRACTION.to_owned())
    } else if value.abs() >= (1u64 << mantissa_bits) as f64 {
        Err(ROUNDED.to_owned())
    } else {
        Ok(value as i64)
    }
}

/// Whether its type is too narrow to hold the next integer. Beside an `int`, NumPy 1 would widen it.
fn is_coarse(real: &Bound<PyAny>) -> PyResult<bool> {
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
