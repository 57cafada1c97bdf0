//! Runs long work without the GIL, until it ends, a signal's handler raises or its deadline passes.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use game_analyzer::embed::{Error, Stop};
use pyo3::prelude::*;

use crate::error;

/// Shorter work keeps the GIL, since getting it back from a busy thread takes 5 ms.
const MIN_STEPS: usize = 50_000;
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// `steps` are roughly nanoseconds. `deadline` is a `_deadline.Deadline`.
pub fn run<T: Send>(
    py: Python,
    steps: usize,
    deadline: Option<&Py<PyAny>>,
    work: impl FnOnce(Stop) -> Result<T, Error> + Send,
) -> PyResult<T> {
    if steps < MIN_STEPS {
        return work(&|| false).map_err(|failure| error::raise(py, failure));
    }
    let check = |py: Python| {
        py.check_signals()?;
        deadline.map_or(Ok(()), |it| it.call_method0(py, "left").map(drop))
    };
    let (raised, checked) = (OnceLock::new(), Mutex::new(Instant::now()));
    let stop = || {
        let mut checked = checked.lock().unwrap_or_else(PoisonError::into_inner);
        if checked.elapsed() >= CHECK_INTERVAL {
            if let Some(Err(error)) = Python::try_attach(check) {
                raised.get_or_init(|| error);
            }
            *checked = Instant::now();
        }
        raised.get().is_some()
    };
    let result = py.detach(|| work(&stop));
    match raised.into_inner() {
        Some(error) => Err(error),
        None => result.map_err(|failure| error::raise(py, failure)),
    }
}

/// For work that needs no stopping, as it only copies or encodes so many values.
pub fn copy<T: Send>(py: Python, values: usize, work: impl FnOnce() -> T + Send) -> T {
    match values.saturating_mul(5) < MIN_STEPS {
        true => work(),
        false => py.detach(work),
    }
}
