//! What the threads share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crossbeam_channel::{Receiver, Sender};

/// What our locks guard is whole between any two statements, so a panic elsewhere spoils nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It belongs to the process, since a journal or a profile can be written by code that knows no session.
static SCREENS: Mutex<Vec<Weak<Signal>>> = Mutex::new(Vec::new());

/// Has every screen look whether what it shows has changed. It never waits.
pub(crate) fn wake_screens() {
    lock(&SCREENS).retain(|screen| screen.upgrade().inspect(|screen| screen.raise()).is_some());
}

/// Wakes the thread that waits on its receiver. Several wake-ups that nobody has taken count as one.
#[derive(Debug, Clone)]
pub(crate) struct Signal(Sender<()>);

impl Signal {
    pub fn new() -> (Self, Receiver<()>) {
        let (sender, receiver) = crossbeam_channel::bounded(1);
        (Self(sender), receiver)
    }

    /// One that [`wake_screens`] raises too, for as long as it is kept.
    pub fn for_screen() -> (Arc<Self>, Receiver<()>) {
        let (signal, receiver) = Self::new();
        let signal = Arc::new(signal);
        lock(&SCREENS).push(Arc::downgrade(&signal));
        (signal, receiver)
    }

    pub fn raise(&self) {
        let _ = self.0.try_send(());
    }
}
