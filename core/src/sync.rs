//! What the threads share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crossbeam_channel::{Receiver, Sender};

/// What our locks guard is whole between any two statements, so a panic elsewhere spoils nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Wakes the thread that waits on its receiver. Several wake-ups that nobody has taken count as one.
#[derive(Debug, Clone)]
pub(crate) struct Signal(Sender<()>);

impl Signal {
    pub fn new() -> (Self, Receiver<()>) {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        (Self(sender), receiver)
    }

    pub fn raise(&self) {
        let _ = self.0.try_send(());
    }
}
