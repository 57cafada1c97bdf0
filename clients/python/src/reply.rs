//! A call that this process answers.

use std::sync::{Mutex, PoisonError};

use bytes::Bytes;
use game_analyzer::embed::{Call, Upload};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::{request::to_python, work};

/// The responses to one request, made as they are asked for.
#[pyclass(module = "gameanalyzer._native")]
pub struct Reply {
    call: Mutex<Call>,
    deadline: Option<Py<PyAny>>,
}

#[pymethods]
impl Reply {
    /// The request of Solve is an iterable of messages, and any other is one.
    #[new]
    fn new(method: &str, request: &Bound<PyAny>, deadline: Option<Py<PyAny>>) -> PyResult<Self> {
        let (py, limit) = (request.py(), deadline.as_ref());
        let message =
            |it: &Bound<PyAny>| PyResult::Ok(Bytes::from_owner(it.extract::<PyBackedBytes>()?));
        let call = if method == "Solve" {
            let mut upload = Upload::default();
            for part in request.try_iter()? {
                let part = message(&part?)?;
                limit.map(|it| it.call_method0(py, "left")).transpose()?;
                upload = work::run(py, part.len(), limit, |stop| upload.and(part, stop))?;
            }
            upload.end()
        } else {
            let request = message(request)?;
            work::run(py, request.len(), limit, |stop| {
                Call::new(method, request, stop)
            })?
        };
        let call = Mutex::new(call);
        Ok(Self { call, deadline })
    }

    fn read<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let call = self.call.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (steps, deadline) = (call.next_steps(), self.deadline.as_ref());
        let response = work::run(py, steps, deadline, |stop| call.next_response(stop))?;
        to_python(py, &response)
    }
}
