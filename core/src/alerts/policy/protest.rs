//! The rules for protest: the first alert, escalation, and the notice of calm.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Decision, reaches};
use crate::Uid;
use crate::alerts::{HeldBack, Settings, Stage};
use crate::episode::{Episode, INCIDENT_GAP};
use crate::health::Health;
use crate::sound::ProtestKind;

/// Alerts within one incident are this far apart, unless the cooldown says otherwise.
const REPEAT_SECONDS: f64 = 300.0;
/// Protest this soon after an alert counts as part of what the caregiver was told of.
const PART_OF_ALERT: Duration = Duration::from_secs(15);
/// After an alert this probable, no protest is news enough to break the cooldown.
const BEYOND_DOUBT: f32 = 0.95;

/// What the policy needs to know of the open episode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Protest {
    /// A new id is a new episode.
    pub episode: Uid,
    /// From its start to the last protest heard.
    pub duration: Duration,
    /// See [`Episode::probability`].
    pub probability: f32,
    /// See [`Episode::kind`].
    pub kind: Option<ProtestKind>,
}

impl Protest {
    /// `episode` as it stands, under the name `id`. The policy hears nothing of one that is not believed.
    pub fn of(id: Uid, episode: &Episode) -> Option<Self> {
        let Episode { probability, kind, believed, .. } = *episode;
        believed.then(|| Self { episode: id, duration: episode.duration(), probability, kind })
    }
}

/// The alert that a cooldown began with.
#[derive(Debug, Clone, Copy)]
struct Alerted {
    at: Duration,
    episode: Uid,
    /// The highest of all the protest that the alert covers.
    probability: f32,
}

impl Alerted {
    /// Whether the alert was in some doubt, and `protest` has ten times its odds.
    fn is_exceeded_by(&self, protest: &Protest) -> bool {
        let odds = |probability: f32| probability / (1.0 - probability);
        self.probability < BEYOND_DOUBT && odds(protest.probability) >= 10.0 * odds(self.probability)
    }
}

/// The first alert that still waits for an acknowledgement.
#[derive(Debug, Clone, Copy)]
struct Unanswered {
    since: Duration,
    /// How long it had waited by then, in an earlier run.
    earlier: Duration,
    episode: Option<Uid>,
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
    /// Protest since the caregiver was last told or heard from. `None` until this incident has deserved an alert.
    ongoing: Option<Duration>,
    /// When the caregiver was last told, and whether that was of this incident.
    last_shown: Option<Duration>,
    knows_of_incident: bool,
    last_escalation: Option<Duration>,
    alerted: Option<Alerted>,
    unanswered: Option<Unanswered>,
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
            (self.last_shown, self.knows_of_incident) = (Some(now), true);
            self.owes_calm = true;
        }
        Some(decision)
    }

    /// The kind of the latest protest.
    pub fn kind(&self) -> Option<ProtestKind> {
        self.latest?.0.kind
    }

    /// Whether no incident is going on.
    pub fn is_calm(&self, now: Duration) -> bool {
        self.latest.is_none() || now >= self.last_heard + INCIDENT_GAP
    }

    pub fn is_cooling_down(&self, settings: &Settings, now: Duration) -> bool {
        self.last_shown.is_some() && !reaches(now.saturating_sub(self.last_heard), settings.cooldown_seconds)
    }

    pub fn acknowledge(&mut self) {
        self.unanswered = None;
        self.ongoing = self.ongoing.map(|_| Duration::ZERO);
    }

    /// Goes on waiting for the answer to an alert of an earlier run, which has waited for `earlier`.
    pub fn resume(&mut self, now: Duration, earlier: Duration, episode: Option<Uid>) {
        self.unanswered.get_or_insert(Unanswered { since: now, earlier, episode });
    }

    /// `episode` was no protest, or was erased. Whatever its alert set going ends, and then this returns `true`.
    pub fn dismiss(&mut self, episode: Uid) -> bool {
        self.unanswered.take_if(|unanswered| unanswered.episode == Some(episode));
        let is_latest_shown =
            self.latest.is_some_and(|latest| (latest.0.episode, latest.1) == (episode, Handling::Shown));
        let ends_cooldown = is_latest_shown || self.alerted.is_some_and(|alerted| alerted.episode == episode);
        if ends_cooldown {
            (self.last_shown, self.last_escalation, self.alerted, self.ongoing) = (None, None, None, None);
            self.owes_calm = false;
            self.recent_starts.clear();
            // The caregiver has also judged the sound that is going on, which the cooldown was holding back.
            self.latest = self.latest.map(|(protest, _)| (protest, Handling::Shown));
        }
        ends_cooldown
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
        let pause = now.saturating_sub(grown).saturating_sub(self.last_heard);
        if known.is_none() && reaches(pause, settings.cooldown_seconds) {
            (self.last_shown, self.alerted) = (None, None);
        }
        if pause >= INCIDENT_GAP {
            (self.last_escalation, self.knows_of_incident) = (None, false);
        }
        self.ongoing = self.ongoing.filter(|_| pause < INCIDENT_GAP).map(|ongoing| ongoing + grown);
        self.last_heard = now;
        let handling = known.map_or(Handling::Nothing, |(_, handling)| handling);
        self.latest = Some((protest, handling));
        if let Some(alerted) = &mut self.alerted
            && (handling == Handling::Shown || now < alerted.at + PART_OF_ALERT)
        {
            alerted.probability = alerted.probability.max(protest.probability);
        }
        true
    }

    /// An episode is recorded as held back once, and is still shown if it outlasts what held it back.
    fn first_alert(&mut self, settings: &Settings, now: Duration, hold: Option<HeldBack>) -> Option<Decision> {
        let (protest, handling) = self.latest.as_mut()?;
        let repeated =
            settings.repeated_episodes > 0 && self.recent_starts.len() >= settings.repeated_episodes as usize;
        let stage = if reaches(protest.duration, settings.sustained_seconds) {
            Stage::Sustained
        } else if protest.kind == Some(ProtestKind::Scream) {
            Stage::Scream
        } else if repeated {
            Stage::Repeated
        } else {
            return None;
        };
        self.ongoing.get_or_insert_default();
        let cooling = match self.knows_of_incident {
            true => cooling(settings, now, self.last_shown),
            false => {
                self.last_shown.is_some_and(|shown| !reaches(now.saturating_sub(shown), settings.cooldown_seconds))
            }
        };
        let stronger = cooling && self.alerted.is_some_and(|alerted| alerted.is_exceeded_by(protest));
        let held_back = hold.or((cooling && !stronger).then_some(HeldBack::Cooldown));
        // An incident has one first alert.
        let stage = match held_back.is_none() && self.last_shown.is_some() {
            true if stronger => Stage::Stronger,
            true if self.knows_of_incident => Stage::Again,
            _ => stage,
        };
        match (*handling, held_back) {
            (Handling::Shown, _) | (Handling::HeldBack, Some(_)) => return None,
            (Handling::Nothing, Some(_)) => *handling = Handling::HeldBack,
            (_, None) => {
                *handling = Handling::Shown;
                self.ongoing = Some(Duration::ZERO);
                self.alerted = Some(Alerted { at: now, episode: protest.episode, probability: protest.probability });
                self.unanswered.get_or_insert(Unanswered {
                    since: now,
                    earlier: Duration::ZERO,
                    episode: Some(protest.episode),
                });
                self.last_escalation.take_if(|_| stronger);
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
        let waited = self.unanswered.map(|unanswered| now.saturating_sub(unanswered.since) + unanswered.earlier);
        let (stage, episode) = if cooling(settings, now, self.last_escalation) {
            return None;
        } else if heard && due(self.ongoing, settings.ongoing_seconds) {
            (Stage::Ongoing, self.latest.map(|(protest, _)| protest.episode))
        } else if due(waited, settings.unacknowledged_seconds) {
            (Stage::Unacknowledged, self.unanswered?.episode)
        } else {
            return None;
        };
        self.acknowledge();
        let held_back = hold.filter(|&hold| hold != HeldBack::QuietHours);
        if held_back.is_none() {
            self.last_escalation = Some(now);
            if let Some((_, handling)) = self.latest.as_mut().filter(|_| heard) {
                *handling = Handling::Shown;
            }
        }
        Some(Decision { stage, episode, held_back })
    }

    fn calm(&mut self, settings: &Settings, now: Duration, hold: Option<HeldBack>) -> Option<Decision> {
        let seconds = settings.calm_minutes * 60.0;
        let escalation_to_come = self.unanswered.is_some() && settings.unacknowledged_seconds > 0.0;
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
    let cooldown = settings.cooldown_seconds;
    let seconds = if cooldown < INCIDENT_GAP.as_secs_f64() { cooldown } else { cooldown.max(REPEAT_SECONDS) };
    since.is_some_and(|since| !reaches(now.saturating_sub(since), seconds))
}
