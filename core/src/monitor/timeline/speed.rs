//! How fast audio arrives, against real time.

use std::time::Duration;

use crate::health::Health;

/// Speed is judged over windows of at least this length, each of which ends as audio arrives.
const WINDOW: Duration = Duration::from_secs(3);
/// A window is wrong if its audio is not within these multiples of its length. One pause can spoil two in a row, so it
/// takes three to show a fault.
const SLOWEST: f64 = 0.87;
const FASTEST: f64 = 1.25;
const WRONG_WINDOWS: u32 = 3;
/// A live source is not this many times as fast as real time, even if its rate and channels are both given wrongly.
const RUSH: f64 = 8.0;
/// Seconds of audio beyond that speed: this many are a rush, and no more than these are remembered. A live source
/// stays at the lower end, so no block of up to that length makes it look like a recording.
const LEAST_SURPLUS: f64 = 0.5;
const SURPLUS: [f64; 2] = [-10.0, 20.0];

#[derive(Debug, Default)]
pub(super) struct Speed {
    /// When the window began, and the audio since.
    window: Option<(Duration, Duration)>,
    /// How the last window was wrong, and how many in a row have been so.
    wrong: Option<(Health, u32)>,
    surplus: f64,
    last_audio: Option<Duration>,
}

impl Speed {
    /// `fresh` audio has arrived in the time `slept` before `now`.
    pub fn push(&mut self, now: Duration, slept: Duration, fresh: Duration) {
        let waited = self.last_audio.replace(now).map_or(slept, |last| now - last);
        let [least, most] = SURPLUS;
        self.surplus = ((self.surplus - RUSH * waited.as_secs_f64()).max(least) + fresh.as_secs_f64()).min(most);
        self.window = Some(match self.window {
            Some((start, audio)) if now < start + WINDOW => (start, audio + fresh),
            Some((start, audio)) => {
                let fault = match (audio + fresh).div_duration_f64(now - start) {
                    ..SLOWEST => Some(Health::TooSlow),
                    FASTEST..RUSH => Some(Health::TooFast),
                    _ => None,
                };
                let before = self.wrong.filter(|(known, _)| Some(*known) == fault).map_or(0, |(_, count)| count);
                self.wrong = fault.map(|fault| (fault, before.saturating_add(1)));
                (now, Duration::ZERO)
            }
            None => (now, Duration::ZERO),
        });
        self.wrong.take_if(|_| self.surplus >= LEAST_SURPLUS);
    }

    /// [`Health::TooSlow`], [`Health::TooFast`] or neither.
    pub fn fault(&self) -> Option<Health> {
        self.wrong.filter(|(_, count)| *count >= WRONG_WINDOWS).map(|(fault, _)| fault)
    }

    /// Whether the latest audio came far faster than a live source gives it.
    pub fn was_rushing(&self) -> bool {
        self.surplus >= LEAST_SURPLUS
    }
}
