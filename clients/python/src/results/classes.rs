//! Makes instances of the classes in `_results.py`.

use std::{ffi::CStr, ptr::NonNull};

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
    /// Where an instance keeps each field, in order. Setting them through their descriptors is slower.
    offsets: Vec<isize>,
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
        let offset = |name: &String| {
            let owner = class.getattr(name)?.getattr("__objclass__")?;
            let offset = slot_offset(owner.cast()?, name);
            Ok(offset.expect("each field is a slot"))
        };
        let offsets = names.iter().map(offset).collect::<PyResult<_>>()?;
        let class = class.cast_into::<PyType>()?.unbind();
        Ok(Slots { class, offsets })
    }

    pub fn instance<'py, const FIELDS: usize>(
        &self,
        py: Python<'py>,
        values: [Bound<'py, PyAny>; FIELDS],
    ) -> PyResult<Bound<'py, PyAny>> {
        let Slots { class, offsets } = self.slots.get_or_try_init(py, || self.find_slots(py))?;
        assert_eq!(offsets.len(), FIELDS, "the fields of {}", self.name);
        // SAFETY: this is all that `object.__new__` does. It returns a new reference, or null.
        let instance = unsafe {
            Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class.as_ptr().cast(), 0))?
        };
        // Lists are the only values that can change, so only they can lead to a cycle. Tracking a
        // stream's moves would add a quarter to its time.
        if !values.iter().any(|it| it.is_exact_instance_of::<PyList>()) {
            // SAFETY: a class with slots takes part in garbage collection.
            unsafe { ffi::PyObject_GC_UnTrack(instance.as_ptr().cast()) };
        }
        for (&offset, value) in offsets.iter().zip(values) {
            // SAFETY: the instance has an empty slot there, which owns what is put in it. Nobody else has the instance.
            unsafe {
                let slot = instance.as_ptr().byte_offset(offset);
                slot.cast::<*mut ffi::PyObject>().write(value.into_ptr());
            }
        }
        Ok(instance)
    }
}

/// Where the instances of a class keep the slot that it declares under this name.
#[allow(unsafe_code, reason = "PyO3 cannot read a class's members")]
fn slot_offset(class: &Bound<PyType>, name: &str) -> Option<isize> {
    // SAFETY: the class is alive. Its members are null, or an array that ends at one without a name.
    unsafe {
        let members = ffi::PyType_GetSlot(class.as_type_ptr(), ffi::Py_tp_members);
        let members = NonNull::new(members.cast::<ffi::PyMemberDef>())?;
        let members = (0..).map(|index| members.add(index).as_ref());
        let member = (members.take_while(|it| !it.name.is_null()))
            .find(|it| CStr::from_ptr(it.name).to_bytes() == name.as_bytes())?;
        (member.type_code == ffi::Py_T_OBJECT_EX).then_some(member.offset)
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
