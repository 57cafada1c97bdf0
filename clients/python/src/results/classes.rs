//! Makes instances of the classes in `_results.py`.

use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};
use pyo3::{ffi, sync::PyOnceLock};

use crate::error::bad_response;

const MODULE: &str = "gameanalyzer._results";

/// A frozen dataclass. Its `__init__` would take several times as long as solving a small game.
pub struct Dataclass {
    name: &'static str,
    /// The class, and the names of its fields in order.
    found: PyOnceLock<(Py<PyType>, Vec<Py<PyString>>)>,
}

impl Dataclass {
    pub const fn new(name: &'static str) -> Self {
        let found = PyOnceLock::new();
        Self { name, found }
    }

    #[allow(unsafe_code, reason = "PyO3 has no `object.__setattr__`")]
    pub fn instance<'py>(
        &self,
        py: Python<'py>,
        values: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let (class, fields) = self.found.get_or_try_init(py, || {
            let class = py.import(MODULE)?.getattr(self.name)?;
            let fields = class.getattr("__match_args__")?.extract()?;
            PyResult::Ok((class.cast_into::<PyType>()?.unbind(), fields))
        })?;
        assert_eq!(fields.len(), values.len(), "the fields of {}", self.name);
        // SAFETY: this is all that `object.__new__` does. It returns a new reference, or null.
        let instance = unsafe {
            Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_ptr().cast(), 0))?
        };
        for (field, value) in fields.iter().zip(values) {
            let (field, value) = (field.as_ptr(), value.as_ptr());
            // SAFETY: the three objects are alive, and this thread holds the GIL.
            if unsafe { ffi::PyObject_GenericSetAttr(instance.as_ptr(), field, value) } < 0 {
                return Err(PyErr::fetch(py));
            }
        }
        Ok(instance)
    }
}

/// An enum whose members are in the order of the `.proto`.
pub struct Enum {
    name: &'static str,
    members: PyOnceLock<Vec<Py<PyAny>>>,
}

impl Enum {
    pub const fn new(name: &'static str) -> Self {
        let members = PyOnceLock::new();
        Self { name, members }
    }

    /// `None` for 0, which is unspecified.
    pub fn member<'py>(&self, py: Python<'py>, number: i32) -> PyResult<Bound<'py, PyAny>> {
        let members = self.members.get_or_try_init(py, || {
            let members = py.import(MODULE)?.getattr(self.name)?.try_iter()?;
            let members = members.map(|member| member.map(Bound::unbind));
            [Ok(py.None())].into_iter().chain(members).collect()
        })?;
        let member = usize::try_from(number).ok().and_then(|it| members.get(it));
        let unknown = || bad_response(py, format!("{} {number} is unknown", self.name));
        Ok(member.ok_or_else(unknown)?.bind(py).clone())
    }
}
