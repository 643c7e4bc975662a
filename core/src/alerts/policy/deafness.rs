//! The rule for lasting deafness. Nothing holds its alerts back.

use std::time::Duration;

use super::{Decision, reaches};
use crate::alerts::{Settings, Stage};
use crate::health::Health;

/// Hearing for this long without a break ends a spell of deafness.
const RECOVERY: Duration = Duration::from_secs(10);
/// It takes this many seconds of hearing to outweigh one of deafness.
const HEARING_TO_OUTWEIGH: u32 = 4;
/// After this many alerts they come at most every `SLOW_REPEAT_SECONDS`. A night of them would otherwise use up a
/// free ntfy server's daily allowance, and with it the next day's alerts.
const PROMPT_ALERTS: u32 = 12;
const SLOW_REPEAT_SECONDS: f64 = 1800.0;

#[derive(Debug, Default)]
pub(super) struct Deafness {
    /// Time deaf less a share of the time hearing, so that a microphone that often fails is found out.
    owed: Duration,
    hearing_for: Duration,
    alerts: u32,
    last_alert: Duration,
    acknowledged: bool,
    /// Caregivers believe that nothing is heard.
    pub owes_recovery: bool,
    /// The next step may be the last.
    pub cannot_wait: bool,
}

impl Deafness {
    pub fn step(&mut self, settings: &Settings, now: Duration, passed: Duration, health: Health) -> Option<Decision> {
        let decide = |stage| Some(Decision { stage, episode: None, held_back: None });
        let cannot_wait = std::mem::take(&mut self.cannot_wait);
        if health.hears() {
            self.owed = self.owed.saturating_sub(passed / HEARING_TO_OUTWEIGH);
            self.hearing_for += passed;
            let recovered = self.hearing_for >= RECOVERY && self.owes_recovery;
            return decide(Stage::HearingAgain).filter(|_| recovered).inspect(|_| *self = Self::default());
        }
        self.owed += passed;
        self.hearing_for = Duration::ZERO;
        let floor = if self.alerts >= PROMPT_ALERTS { SLOW_REPEAT_SECONDS } else { 0.0 };
        let due = match self.alerts {
            0 => cannot_wait || reaches(self.owed, settings.deaf_after_seconds),
            _ => reaches(now.saturating_sub(self.last_alert), settings.deaf_repeat_seconds.max(floor)),
        };
        if !due || self.acknowledged {
            return None;
        }
        self.alerts += 1;
        (self.last_alert, self.owes_recovery) = (now, true);
        decide(Stage::Deaf)
    }

    pub fn acknowledge(&mut self) {
        self.acknowledged = true;
    }
}
