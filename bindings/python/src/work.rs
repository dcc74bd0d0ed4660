//! Work that leaves the interpreter free, and the way back for its answers and its faults.

use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use brisance::Diagnostic;
use brisance::study::trials::Progress;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::{Value, json};

/// Rules may nest deeply before they count as a loop.
const STACK_SIZE: usize = 32 << 20;
/// Python hears of Ctrl-C only when it is asked, which is so often.
const PATIENCE: Duration = Duration::from_millis(50);

pub type Answer<'py> = PyResult<Bound<'py, PyAny>>;

/// Runs `work` on so many threads, or with `None` on one for each core. At Ctrl-C it is told to stop, and its result is dropped.
///
/// The threads last only so long, since a process that forks would lose those of a lasting pool.
pub fn run<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce(&Progress) -> Result<T, brisance::Error> + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK_SIZE).build();
    let pool = pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    let (progress, mut result) = (&Progress::default(), None);
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((is_working, end), result) = (mpsc::channel::<()>(), &mut result);
            scope.spawn(move |_| {
                let _until_done = is_working;
                *result = Some(work(progress));
            });
            while end.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                Python::attach(|py| py.check_signals())
                    .inspect_err(|_| progress.is_stopped.store(true, Ordering::Relaxed))?;
            }
            PyResult::Ok(())
        })
    })?;
    result.expect("the scope has waited for it").map_err(raised)
}

pub fn is_stopped(progress: &Progress) -> bool {
    progress.is_stopped.load(Ordering::Relaxed)
}

/// As a `brisance.Error`.
pub fn raised(error: brisance::Error) -> PyErr {
    Python::attach(|py| {
        let class = py.import("brisance.errors")?.getattr("Error")?;
        class.call1((answer(py, &diagnostics(error.diagnostics()))?,)).map(PyErr::from_value)
    })
    .unwrap_or_else(|other| other)
}

pub fn answer<'py>(py: Python<'py>, value: &impl serde::Serialize) -> Answer<'py> {
    Ok(pythonize::pythonize(py, value)?)
}

pub fn diagnostics(all: &[Diagnostic]) -> Value {
    let json = |own: &Diagnostic| {
        let (file, line) = own.location().map(|(file, line, _)| (file, line)).unzip();
        json!({"is_error": own.is_error(), "code": own.code(), "message": own.message(), "file": file, "line": line, "text": own.render(false)})
    };
    all.iter().map(json).collect()
}

/// The number that was typed as 0.1, and not as 0.10000000149.
pub fn as_typed(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::NAN)
}
