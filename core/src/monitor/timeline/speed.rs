//! How fast audio arrives, against real time.

use std::time::Duration;

/// Speed is judged over windows of at least this length, each of which ends as audio arrives.
const WINDOW: Duration = Duration::from_secs(3);
/// A window is short with less than this share of its length in audio. One pause can shorten two in a row, so it
/// takes three to show a fault.
const SHORT_SHARE: f64 = 0.87;
const SHORT_WINDOWS: u32 = 3;
/// A live source is not this many times as fast as real time, even if its rate and channels are both given wrongly.
const RUSH: u32 = 8;
/// A burst of this much audio beyond that speed is a rush. No more than the second figure is remembered.
const LEAST_BURST: Duration = Duration::from_millis(500);
const MOST_BURST: Duration = Duration::from_secs(20);

#[derive(Debug, Default)]
pub(super) struct Speed {
    /// When the window began, and the audio since.
    window: Option<(Duration, Duration)>,
    short_windows: u32,
    burst: Duration,
}

impl Speed {
    /// `fresh` audio has arrived in the time `slept` before `now`.
    pub fn push(&mut self, now: Duration, slept: Duration, fresh: Duration) {
        self.burst = (self.burst + fresh).saturating_sub(slept * RUSH).min(MOST_BURST);
        self.window = Some(match self.window {
            None => (now, Duration::ZERO),
            Some((start, audio)) if now < start + WINDOW => (start, audio + fresh),
            Some((start, audio)) => {
                let is_short = audio + fresh < (now - start).mul_f64(SHORT_SHARE);
                self.short_windows = if is_short { self.short_windows.saturating_add(1) } else { 0 };
                (now, Duration::ZERO)
            }
        });
    }

    pub fn is_too_slow(&self) -> bool {
        self.short_windows >= SHORT_WINDOWS && !self.was_rushing()
    }

    /// Whether the latest audio came far faster than a live source gives it.
    pub fn was_rushing(&self) -> bool {
        self.burst >= LEAST_BURST
    }
}
