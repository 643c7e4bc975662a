//! The rules for protest: the first alert, escalation, and the notice of calm.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Decision, reaches};
use crate::Uid;
use crate::alerts::{HeldBack, Settings, Stage};
use crate::episode::Episode;
use crate::health::Health;
use crate::sound::ProtestKind;

/// Protest after a pause this long is a new matter, not the old one going on.
const BOUT_PAUSE: Duration = Duration::from_secs(120);
/// An episode that lasts this much longer than `sustained_seconds` alerts however weak its evidence is.
const DOUBT_SECONDS: f64 = 8.0;

/// What the policy needs to know of the open episode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Protest {
    /// A new id is a new episode.
    pub episode: Uid,
    /// From its start to the last protest heard.
    pub duration: Duration,
    /// See [`Episode::evidence`].
    pub evidence: f32,
    /// See [`Episode::kind`].
    pub kind: Option<ProtestKind>,
    /// Its highest level so far.
    pub peak_level_dbfs: f32,
}

impl Protest {
    /// `episode` as it stands, under the name `id`.
    pub fn of(id: Uid, episode: &Episode) -> Self {
        let Episode { evidence, kind, peak_level_dbfs, .. } = *episode;
        Self { episode: id, duration: episode.duration(), evidence, kind, peak_level_dbfs }
    }
}

/// What has been done about the latest episode.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Handling {
    Nothing,
    HeldBack,
    Shown,
}

#[derive(Debug, Default)]
pub(super) struct Protests {
    latest: Option<(Protest, Handling)>,
    recent_starts: VecDeque<Duration>,
    last_heard: Duration,
    /// Protest since the caregiver was last told or heard from. `None` until this bout has deserved an alert.
    ongoing: Option<Duration>,
    last_shown: Option<Duration>,
    last_escalation: Option<Duration>,
    /// When the first alert that still waits for an acknowledgement was shown.
    unacknowledged_since: Option<Duration>,
    calm_since: Duration,
    owes_calm: bool,
}

impl Protests {
    /// `hold` is a snooze or quiet hours.
    pub fn step(
        &mut self,
        settings: &Settings,
        now: Duration,
        hold: Option<HeldBack>,
        health: Health,
        protest: Option<Protest>,
    ) -> Option<Decision> {
        let heard = protest.is_some_and(|protest| self.hear(settings, now, protest));
        if protest.is_some() || health != Health::Listening {
            self.restart_calm(now);
        }
        let decision = self
            .escalation(settings, now, hold, heard)
            .or_else(|| heard.then(|| self.first_alert(settings, now, hold)).flatten())
            .or_else(|| self.calm(settings, now, hold))?;
        if decision.held_back.is_none() && decision.stage != Stage::Calm {
            self.last_shown = Some(now);
            self.owes_calm = true;
        }
        Some(decision)
    }

    /// The kind of the latest protest.
    pub fn kind(&self) -> Option<ProtestKind> {
        self.latest?.0.kind
    }

    pub fn acknowledge(&mut self) {
        self.unacknowledged_since = None;
        self.ongoing = self.ongoing.map(|_| Duration::ZERO);
    }

    pub fn restart_calm(&mut self, now: Duration) {
        self.calm_since = now;
    }

    /// Takes in the open episode, and returns whether it holds news: it stays open for a while after the last cry.
    fn hear(&mut self, settings: &Settings, now: Duration, protest: Protest) -> bool {
        let known = self.latest.filter(|(latest, _)| latest.episode == protest.episode);
        if known.is_some_and(|(latest, _)| latest == protest) {
            return false;
        }
        if known.is_none() {
            self.recent_starts.retain(|&start| !reaches(now.saturating_sub(start), settings.repeated_within_seconds));
            self.recent_starts.push_back(now);
        }
        let grown = protest.duration.saturating_sub(known.map_or(Duration::ZERO, |(latest, _)| latest.duration));
        let same_bout = now.saturating_sub(self.last_heard) < BOUT_PAUSE;
        self.ongoing = self.ongoing.filter(|_| same_bout).map(|ongoing| ongoing + grown);
        self.last_heard = now;
        self.latest = Some((protest, known.map_or(Handling::Nothing, |(_, handling)| handling)));
        true
    }

    /// An episode is recorded as held back once, and is still shown if it outlasts what held it back.
    fn first_alert(&mut self, settings: &Settings, now: Duration, hold: Option<HeldBack>) -> Option<Decision> {
        let (protest, handling) = self.latest.as_mut()?;
        // A model that names no kinds of sound cannot tell what to doubt.
        let credible = protest.evidence >= 0.5 || protest.kind.is_none();
        let long_enough = settings.sustained_seconds + if credible { 0.0 } else { DOUBT_SECONDS };
        let repeated =
            settings.repeated_episodes > 0 && self.recent_starts.len() >= settings.repeated_episodes as usize;
        let stage = if reaches(protest.duration, long_enough) {
            Stage::Sustained
        } else if protest.kind.is_none_or(|kind| kind == ProtestKind::Scream)
            && protest.evidence >= settings.scream_confidence as f32
            && protest.peak_level_dbfs >= settings.scream_level_dbfs as f32
        {
            Stage::Scream
        } else if repeated && credible {
            Stage::Repeated
        } else {
            return None;
        };
        self.ongoing.get_or_insert_default();
        let held_back = hold.or(cooling(settings, now, self.last_shown).then_some(HeldBack::Cooldown));
        match (*handling, held_back) {
            (Handling::Shown, _) | (Handling::HeldBack, Some(_)) => return None,
            (Handling::Nothing, Some(_)) => *handling = Handling::HeldBack,
            (_, None) => {
                *handling = Handling::Shown;
                self.ongoing = Some(Duration::ZERO);
                self.unacknowledged_since.get_or_insert(now);
            }
        }
        Some(Decision { stage, episode: Some(protest.episode), held_back })
    }

    fn escalation(
        &mut self,
        settings: &Settings,
        now: Duration,
        hold: Option<HeldBack>,
        heard: bool,
    ) -> Option<Decision> {
        let due =
            |length: Option<Duration>, seconds| seconds > 0.0 && length.is_some_and(|length| reaches(length, seconds));
        let stage = if cooling(settings, now, self.last_escalation) {
            return None;
        } else if heard && due(self.ongoing, settings.ongoing_seconds) {
            Stage::Ongoing
        } else if due(self.unacknowledged_since.map(|since| now.saturating_sub(since)), settings.unacknowledged_seconds)
        {
            Stage::Unacknowledged
        } else {
            return None;
        };
        self.acknowledge();
        let held_back = hold.filter(|&hold| hold != HeldBack::QuietHours);
        let (protest, handling) = self.latest.as_mut()?;
        if held_back.is_none() {
            self.last_escalation = Some(now);
            if heard {
                *handling = Handling::Shown;
            }
        }
        Some(Decision { stage, episode: Some(protest.episode), held_back })
    }

    fn calm(&mut self, settings: &Settings, now: Duration, hold: Option<HeldBack>) -> Option<Decision> {
        let seconds = settings.calm_minutes * 60.0;
        let escalation_to_come = self.unacknowledged_since.is_some() && settings.unacknowledged_seconds > 0.0;
        if !self.owes_calm
            || escalation_to_come
            || seconds == 0.0
            || !reaches(now.saturating_sub(self.calm_since), seconds)
        {
            return None;
        }
        self.owes_calm = false;
        Some(Decision { stage: Stage::Calm, episode: None, held_back: hold })
    }
}

fn cooling(settings: &Settings, now: Duration, since: Option<Duration>) -> bool {
    since.is_some_and(|since| !reaches(now.saturating_sub(since), settings.cooldown_seconds))
}
