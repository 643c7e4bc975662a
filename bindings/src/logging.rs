//! Keeps the core's log lines until a session hands them to the app, since Rust never calls the app.

use std::collections::VecDeque;
use std::sync::Mutex;

use log::{Level, LevelFilter, Metadata, Record};

use crate::lock;

/// Without a session nobody takes them, so only the latest are kept.
const MOST_LINES: usize = 256;

static LINES: Lines = Lines(Mutex::new(VecDeque::new()));

struct Lines(Mutex<VecDeque<(bool, String)>>);

impl log::Log for Lines {
    /// Only Heedful's own lines are known to hold no secret.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("heedful")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            let mut lines = lock(&self.0);
            if lines.len() == MOST_LINES {
                lines.pop_front();
            }
            lines.push_back((record.level() <= Level::Warn, record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub(crate) fn start() {
    if log::set_logger(&LINES).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

/// The oldest line, after whether it is a warning.
pub(crate) fn take() -> Option<(bool, String)> {
    lock(&LINES.0).pop_front()
}
