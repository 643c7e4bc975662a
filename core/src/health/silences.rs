//! The time of a recording that was not listened to.

use std::ops::Range;
use std::time::Duration;

use super::{DROPOUT_BLOCKS, Tracker, Verdict};

/// Finds the stretches of a recording in which no cry could have been heard, as a monitor would.
#[derive(Debug)]
pub struct Silences {
    tracker: Tracker,
    sample_rate: u32,
    at: Duration,
    last_heard: Duration,
    found: Vec<Range<Duration>>,
}

impl Default for Silences {
    fn default() -> Self {
        let (at, sample_rate) = (Duration::ZERO, crate::resample::SAMPLE_RATE);
        Self { tracker: Tracker::new(sample_rate), sample_rate, at, last_heard: at, found: Vec::new() }
    }
}

impl Silences {
    /// Takes the next samples.
    pub fn push(&mut self, mut samples: &[f32], sample_rate: u32) {
        if std::mem::replace(&mut self.sample_rate, sample_rate) != sample_rate {
            self.tracker.set_sample_rate(sample_rate);
        }
        while !samples.is_empty() {
            let piece;
            (piece, samples) = samples.split_at(samples.len().min(self.tracker.wanted()));
            self.at += Duration::from_secs(piece.len() as u64) / sample_rate;
            match self.tracker.push(piece) {
                Some(Verdict::Heard | Verdict::HeardAfterDropout) => self.last_heard = self.at,
                Some(Verdict::Missed) if self.tracker.missed.trailing_ones() >= DROPOUT_BLOCKS => {
                    self.found.pop_if(|last| last.start == self.last_heard);
                    self.found.push(self.last_heard..self.at);
                }
                _ => {}
            }
        }
    }

    /// The silent stretches of a recording that is `length` long. One that never held sound is silent throughout.
    pub fn finish(mut self, length: Duration) -> Vec<Range<Duration>> {
        if self.found.pop_if(|last| last.start == self.last_heard).is_some() || !self.tracker.has_heard {
            self.found.push(self.last_heard..length);
        }
        self.found
    }
}
