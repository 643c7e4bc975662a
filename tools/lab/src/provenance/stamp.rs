//! The two columns that end every table of recordings.

use std::collections::HashMap;

use super::{COLUMN, Provenance};
use crate::audio::Found;
use crate::clock::StartTime;

/// Gives each row its time on the clock and its provenance.
#[derive(Debug, Clone)]
pub struct Stamp {
    provenance: String,
    starts: HashMap<String, StartTime>,
}

impl Stamp {
    /// Their names.
    pub const COLUMNS: [&str; 2] = ["clock_time", COLUMN];

    /// For results of these recordings.
    pub fn new(provenance: &Provenance, found: &Found) -> Self {
        Self { provenance: provenance.to_string(), starts: found.starts.clone() }
    }

    /// The time at so many seconds into a recording, if its list says when it began.
    pub fn clock_time(&self, file: &str, seconds: f64) -> Option<String> {
        self.starts.get(file)?.after(seconds)
    }

    /// As one line.
    pub fn provenance(&self) -> &str {
        &self.provenance
    }
}
