//! The rule for a heads-up: a sound has begun that often comes before this child's incidents.

use std::time::Duration;

use crate::precursor::{Ambient, Sounds};

/// A heads-up is only gentle if it is rare.
const APART: Duration = Duration::from_secs(30 * 60);
/// A sound that was heard less than this long ago is going on, not beginning.
const PAUSE: Duration = Duration::from_secs(120);

#[derive(Debug, Default)]
pub(super) struct HeadsUp {
    last_heard: [Option<Duration>; Ambient::ALL.len()],
    last_given: Option<Duration>,
}

impl HeadsUp {
    /// Takes the `sounds` that are going on, and returns one of the `precursors` among them that has just begun.
    pub fn step(&mut self, now: Duration, sounds: Sounds, precursors: Sounds, is_calm: bool) -> Option<Ambient> {
        let has_begun =
            |sound: &Ambient| self.last_heard[*sound as usize].replace(now).is_none_or(|last| now >= last + PAUSE);
        let begun: Sounds = sounds.iter().filter(has_begun).collect();
        let is_due = is_calm && self.last_given.is_none_or(|last| now >= last + APART);
        let sound = begun.iter().find(|&sound| is_due && precursors.contains(sound))?;
        self.last_given = Some(now);
        Some(sound)
    }
}
