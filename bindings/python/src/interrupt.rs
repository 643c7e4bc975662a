//! Runs long work without the interpreter's lock, and stops it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use heedful_lab::Progress;
use pyo3::prelude::*;

const CHECK_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Cancel(AtomicBool);

impl Progress for Cancel {
    fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Python runs its signal handlers on the calling thread, so `work` gets another.
pub fn interruptible<T: Send>(py: Python<'_>, work: impl FnOnce(&dyn Progress) -> PyResult<T> + Send) -> PyResult<T> {
    let cancel = &Cancel::default();
    let outcome = py.detach(|| {
        std::thread::scope(|scope| {
            let (done, result) = mpsc::channel();
            scope.spawn(move || done.send(work(cancel)).is_ok());
            loop {
                match result.recv_timeout(CHECK_EVERY) {
                    Ok(outcome) => return outcome,
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| py.check_signals())
                            .inspect_err(|_| cancel.0.store(true, Ordering::Relaxed))?;
                    }
                    Err(RecvTimeoutError::Disconnected) => panic!("the work ended in a panic"),
                }
            }
        })
    });
    // Ctrl-C also ends FFmpeg, whose failure is then not the news.
    py.check_signals().and(outcome)
}
