//! Makes instances of the classes in `_results.py`.

use pyo3::prelude::*;
use pyo3::types::{PyList, PyType};
use pyo3::{IntoPyObjectExt, ffi, sync::PyOnceLock};

use crate::error::bad_response;

const MODULE: &str = "gameanalyzer._results";

/// A frozen dataclass. Its `__init__` would take several times as long as solving a small game.
pub struct Dataclass {
    name: &'static str,
    slots: PyOnceLock<Slots>,
}

struct Slots {
    class: Py<PyType>,
    /// The descriptor of each field in order, and its `__set__`.
    fields: Vec<(Py<PyAny>, ffi::descrsetfunc)>,
}

#[allow(unsafe_code, reason = "PyO3 cannot fill a Python class's slots")]
impl Dataclass {
    pub const fn new(name: &'static str) -> Self {
        let slots = PyOnceLock::new();
        Self { name, slots }
    }

    fn find_slots(&self, py: Python) -> PyResult<Slots> {
        let class = py.import(MODULE)?.getattr(self.name)?;
        let names: Vec<String> = class.getattr("__match_args__")?.extract()?;
        let field = |name: &String| {
            let descriptor = class.getattr(name)?;
            // SAFETY: the type is alive, and this slot of it is null or such a function.
            let set: Option<ffi::descrsetfunc> = unsafe {
                let slot = ffi::PyType_GetSlot(descriptor.get_type_ptr(), ffi::Py_tp_descr_set);
                std::mem::transmute(slot)
            };
            Ok((descriptor.unbind(), set.expect("each field is a slot")))
        };
        let fields = names.iter().map(field).collect::<PyResult<_>>()?;
        let class = class.cast_into::<PyType>()?.unbind();
        Ok(Slots { class, fields })
    }

    pub fn instance<'py>(
        &self,
        py: Python<'py>,
        values: &[Bound<'py, PyAny>],
    ) -> PyResult<Bound<'py, PyAny>> {
        let Slots { class, fields } = self.slots.get_or_try_init(py, || self.find_slots(py))?;
        assert_eq!(fields.len(), values.len(), "the fields of {}", self.name);
        // SAFETY: this is all that `object.__new__` does. It returns a new reference, or null.
        let instance = unsafe {
            Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_ptr().cast(), 0))?
        };
        for ((descriptor, set), value) in fields.iter().zip(values) {
            // SAFETY: the three objects are alive, and this thread holds the GIL.
            if unsafe { set(descriptor.as_ptr(), instance.as_ptr(), value.as_ptr()) } < 0 {
                return Err(PyErr::fetch(py));
            }
        }
        // Lists are the only values that can change, so only they can lead to a cycle. Tracking a
        // stream's moves would add a quarter to its time.
        if !values.iter().any(|it| it.is_exact_instance_of::<PyList>()) {
            // SAFETY: a class with slots takes part in garbage collection.
            unsafe { ffi::PyObject_GC_UnTrack(instance.as_ptr().cast()) };
        }
        Ok(instance)
    }
}

/// A field's value. PyO3's own conversion of an integer panics where Python has no memory for it.
pub trait Field<'py> {
    fn into_object(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>>;
}

impl<'py> Field<'py> for i64 {
    #[allow(unsafe_code, reason = "PyO3 has no conversion that can fail")]
    fn into_object(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: it returns a new reference, or null.
        unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyLong_FromLongLong(self)) }
    }
}

impl<'py> Field<'py> for i32 {
    fn into_object(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        i64::from(self).into_object(py)
    }
}

impl<'py> Field<'py> for bool {
    fn into_object(self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.into_bound_py_any(py)
    }
}

impl<'py> Field<'py> for Bound<'py, PyAny> {
    fn into_object(self, _: Python<'py>) -> PyResult<Self> {
        Ok(self)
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
