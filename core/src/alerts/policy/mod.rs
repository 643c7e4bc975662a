//! Decides which alerts to raise, and which to hold back.

mod deafness;
mod heads_up;
mod protest;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::{Alert, AlertKind, HeldBack, Priority, Settings, SettingsError, Stage};
use crate::Uid;
use crate::clock::Now;
use crate::health::Health;
use crate::precursor::Sounds;
use crate::text::format::brief_length;
use crate::text::protest_words;
use crate::text::say;
use deafness::Deafness;
use heads_up::HeadsUp;
pub use protest::Protest;
use protest::Protests;

/// How many alerts of one series can still be acknowledged by their own id.
const SERIES_LENGTH: usize = 64;

/// An alert that a rule has decided on, before it is put into words.
struct Decision {
    stage: Stage,
    episode: Option<Uid>,
    held_back: Option<HeldBack>,
}

/// The shown alerts about one topic that nobody has acknowledged. To acknowledge one is to acknowledge all.
#[derive(Debug, Default)]
struct Series(Vec<Uid>);

impl Series {
    fn add(&mut self, alert: Uid) {
        if self.0.len() == SERIES_LENGTH {
            self.0.remove(0);
        }
        self.0.push(alert);
    }

    fn acknowledge(&mut self, alert: Option<Uid>) -> Vec<Uid> {
        if alert.is_none_or(|alert| self.0.contains(&alert)) { std::mem::take(&mut self.0) } else { Vec::new() }
    }
}

/// Turns what is heard into alerts.
#[derive(Debug, Default)]
pub struct Policy {
    settings: Settings,
    last_step: Duration,
    snoozed_until: Duration,
    protests: Protests,
    protest_series: Series,
    deafness: Deafness,
    deaf_series: Series,
    heads_up: HeadsUp,
}

impl Policy {
    /// A policy whose [`Now::elapsed`] starts at zero.
    pub fn new(settings: Settings) -> Result<Self, SettingsError> {
        settings.validate()?;
        Ok(Self { settings, ..Self::default() })
    }

    /// Changes the settings. Timers that are running keep their start.
    pub fn set_settings(&mut self, settings: Settings) -> Result<(), SettingsError> {
        settings.validate()?;
        self.settings = settings;
        Ok(())
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Moves time on. `health` is how things were since the last step, and `protest` is the open episode, if any.
    ///
    /// Call it for every score, and regularly when no audio comes.
    pub fn step(&mut self, now: Now, health: Health, protest: Option<Protest>) -> Vec<Alert> {
        let passed = now.elapsed.saturating_sub(self.last_step);
        self.last_step = self.last_step.max(now.elapsed);
        let hold = self.hold(now);
        let about_protest = self.protests.step(&self.settings, now.elapsed, hold, health, protest);
        let about_hearing = self.deafness.step(&self.settings, now.elapsed, passed, health);
        let decisions = about_protest.into_iter().chain(about_hearing);
        decisions.map(|decision| self.raise(decision, now, health)).collect()
    }

    /// A heads-up, if one of the `precursors` is among the `sounds` that have just begun. None is recorded as held back.
    pub fn heads_up(&mut self, now: Now, sounds: Sounds, precursors: Sounds) -> Option<Alert> {
        let is_calm = self.hold(now).is_none() && self.protests.is_calm(now.elapsed);
        let sound = self.heads_up.step(now.elapsed, sounds, precursors, is_calm)?;
        Some(Alert::new(&self.settings, Stage::HeadsUp, now, &[("sound", &sound.words())]))
    }

    /// If the device slept or was frozen for a `length` that alerts, moves time on over it and gives that alert.
    pub fn skip(&mut self, now: Now, length: Duration) -> Option<Alert> {
        reaches(length, self.settings.deaf_after_seconds).then(|| {
            self.last_step = self.last_step.max(now.elapsed);
            self.protests.restart_calm(now.elapsed);
            Alert::new(&self.settings, Stage::Paused, now, &[("length", &brief_length(length))])
        })
    }

    /// Caregivers know that an earlier run was interrupted, so they are told once this one hears.
    pub fn after_interruption(&mut self) {
        self.deafness.owes_recovery = true;
    }

    /// The device is about to stop running this code. If it is deaf at the next step, that alerts at once.
    pub fn expect_suspension(&mut self) {
        self.deafness.cannot_wait = true;
    }

    /// Takes over the alerts about protest that an earlier run left unanswered, oldest first.
    pub fn resume(&mut self, now: Now, unanswered: &[Alert]) {
        unanswered.iter().for_each(|alert| self.protest_series.add(alert.id));
        // An urgent one is the escalation of those before it.
        let not_escalated = unanswered.rsplit(|alert| alert.priority == Priority::Urgent).next().unwrap_or_default();
        if let Some(first) = not_escalated.first() {
            let waited = now.time.duration_since(first.time).try_into().unwrap_or_default();
            self.protests.resume(now.elapsed, waited, first.episode);
        }
    }

    /// `episode` was no protest, or was erased: its alert does not escalate, and its cooldown ends.
    ///
    /// Returns whether it had a cooldown, and so was of the sound that is being heard.
    pub fn dismiss(&mut self, episode: Uid) -> bool {
        self.protests.dismiss(episode)
    }

    /// A caregiver has seen `alert`, or with `None` every alert so far. Returns the alerts that this settles.
    pub fn acknowledge(&mut self, alert: Option<Uid>) -> Vec<Uid> {
        let (protest, deaf) = (self.protest_series.acknowledge(alert), self.deaf_series.acknowledge(alert));
        if !protest.is_empty() {
            self.protests.acknowledge();
        }
        if !deaf.is_empty() {
            self.deafness.acknowledge();
        }
        [protest, deaf].concat()
    }

    /// Holds back all but deafness for `length` from the last step; zero ends a snooze.
    ///
    /// Whoever snoozes has seen the alerts about protest, so this acknowledges them, and returns them.
    pub fn snooze(&mut self, length: Duration) -> Vec<Uid> {
        self.snoozed_until = self.last_step.saturating_add(length);
        if length.is_zero() {
            return Vec::new();
        }
        self.protests.acknowledge();
        self.protest_series.acknowledge(None)
    }

    /// Whether an earlier alert could hold back one about protest that begins now.
    pub fn is_cooling_down(&self) -> bool {
        self.protests.is_cooling_down(&self.settings, self.last_step)
    }

    /// What is left of the snooze.
    pub fn snoozed_for(&self) -> Duration {
        self.snoozed_until.saturating_sub(self.last_step)
    }

    /// A test alert. Nothing holds it back, and it moves no timer.
    pub fn test(&self, now: Now) -> Alert {
        Alert::new(&self.settings, Stage::Test, now, &[])
    }

    /// An alert that the battery is down to `percent`.
    pub fn battery_low(&self, now: Now, percent: u8, priority: Priority) -> Alert {
        Alert { priority, ..Alert::new(&self.settings, Stage::BatteryLow, now, &[("percent", &percent.to_string())]) }
    }

    /// A deafness alert for a fault that ends the monitor.
    pub fn fault(&self, now: Now) -> Alert {
        Alert::new(&self.settings, Stage::Deaf, now, &[("cause", &say!("cause-fault"))])
    }

    fn hold(&self, now: Now) -> Option<HeldBack> {
        let is_quiet = self.settings.quiet_hours.is_some_and(|hours| hours.contains(now.moment().local().time()));
        if now.elapsed < self.snoozed_until {
            Some(HeldBack::Snoozed)
        } else {
            is_quiet.then_some(HeldBack::QuietHours)
        }
    }

    fn raise(&mut self, Decision { stage, episode, held_back }: Decision, now: Now, health: Health) -> Alert {
        let (cause, minutes) = (health.to_string(), self.settings.calm_minutes.to_string());
        let values = [("cause", &*cause), ("minutes", &*minutes), ("sound", &protest_words(self.protests.kind()))];
        let alert = Alert { episode, held_back, ..Alert::new(&self.settings, stage, now, &values) };
        match alert.kind {
            _ if held_back.is_some() => {}
            AlertKind::Sustained | AlertKind::Repeated | AlertKind::Scream | AlertKind::Escalation => {
                self.protest_series.add(alert.id);
            }
            AlertKind::Deaf => self.deaf_series.add(alert.id),
            // A late tap on an old alert must not settle a new series.
            AlertKind::Calm => self.protest_series = Series::default(),
            AlertKind::HearingAgain => self.deaf_series = Series::default(),
            AlertKind::Test | AlertKind::BatteryLow | AlertKind::HeadsUp => {}
        }
        alert
    }
}

/// Whether `length` is at least `seconds`.
fn reaches(length: Duration, seconds: f64) -> bool {
    length.as_secs_f64() >= seconds
}
