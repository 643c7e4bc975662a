//! A made-up household, minute by minute, for the report's examples and tests. Nothing in it comes from a real child.
//!
//! Chance alone must not look like a finding, so it has what misleads in a real home: hard days that come together,
//! sounds that last, and sounds that are commonest at the times of day at which incidents are.

use std::collections::BTreeSet;
use std::time::Duration;

use heedful::alerts::{Alert, AlertKind, Priority, Trial, TrialMessage};
use heedful::journal::{Change, Control, HeardEpisode, Hearing, Journal, JournalError, Span, Verdict};
use heedful::precursor::{Ambient, LevelBefore, Sounds};
use heedful::{Moment, Uid};
use jiff::{SignedDuration, Timestamp};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Midnight before Monday 4 January 2016.
const FIRST_DAY: Timestamp = Timestamp::constant(1_451_865_600, 0);
/// How busy each hour of the day is, in incidents and in sounds. Their mean over listened hours is about 4.
const BUSY: [f64; 24] =
    [0., 0., 0., 0., 0., 0., 1., 6., 5., 2., 1., 2., 3., 2., 1., 3., 6., 9., 7., 5., 1., 1., 0., 0.];
/// Each sound, about what share of the time it is heard, and for how many minutes at a stretch.
const SOUNDS: [(Ambient, f64, f64); 8] = [
    (Ambient::Appliance, 0.05, 8.0),
    (Ambient::Speech, 0.4, 20.0),
    (Ambient::Children, 0.25, 10.0),
    (Ambient::Laughter, 0.03, 2.0),
    (Ambient::Music, 0.1, 25.0),
    (Ambient::Dog, 0.04, 3.0),
    (Ambient::Cat, 0.01, 2.0),
    (Ambient::Louder, 0.1, 4.0),
];

/// What to simulate. A factor of 1 plants nothing.
#[derive(Debug, Clone, Copy)]
pub struct Household {
    pub seed: u64,
    pub days: u32,
    /// On a day that is listened to throughout.
    pub incidents_a_day: f64,
    /// Multiplies the chance of an incident while an appliance runs.
    pub appliance_factor: f64,
    /// Multiplies it in the second half, which is a named phase.
    pub phase_factor: f64,
    /// Multiplies the protest that follows the trial's message.
    pub message_factor: f64,
    /// False alarms on a day that is listened to throughout. They come while children play.
    pub false_alarms_a_day: f64,
    /// The day from which caregivers mark them, as a share of all days.
    pub reviewed_from: f64,
    /// Whether the child is away in this hour of this day of the second half. The listener stays on.
    pub is_away: fn(u32, u32) -> bool,
    /// In the second half, another detector finds this share of the incidents and a tenth of the false alarms.
    pub new_detector_finds: Option<f64>,
}

impl Household {
    pub const PLAIN: Self = Self {
        seed: 1,
        days: 30,
        incidents_a_day: 4.0,
        appliance_factor: 1.0,
        phase_factor: 1.0,
        message_factor: 1.0,
        false_alarms_a_day: 0.0,
        reviewed_from: 1.0,
        is_away: |_, _| false,
        new_detector_finds: None,
    };

    pub fn simulate(&self, journal: &mut Journal) -> Result<(), JournalError> {
        let text = "Offer the quiet room.".into();
        let messages = vec![TrialMessage { name: "quiet room".into(), text, probability: 0.5 }];
        let trial = Trial { participant: "P01".into(), seed: self.seed, outcome_minutes: 10, messages };
        let rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut run = Run { household: *self, rng, trial, draws: 0, mood: 0.0, changes: Vec::new() };
        for day in 0..self.days {
            run.day(day);
            if run.changes.len() > 20_000 || day + 1 == self.days {
                journal.write(&std::mem::take(&mut run.changes))?;
            }
        }
        match self.days {
            ..14 => Ok(()),
            days => journal.begin_phase(at(days / 2, 0).local().date(), "Ear defenders"),
        }
    }
}

struct Run {
    household: Household,
    rng: ChaCha8Rng,
    trial: Trial,
    draws: u32,
    /// The logarithm of how hard the day is.
    mood: f64,
    changes: Vec<Change>,
}

impl Run {
    fn day(&mut self, day: u32) {
        self.mood = 0.4 * self.mood + 0.35 * self.normal();
        let (up, bed) = (self.rng.random_range(6..=7), self.rng.random_range(20..=22));
        match day % 7 {
            _ if matches!(day % 190, 17..=19 | 130..=143) => {}
            ..5 => [(up, 9), (15, bed)].into_iter().for_each(|(from, until)| self.listen(day, from * 60, until * 60)),
            _ => self.listen(day, up * 60, bed * 60),
        }
    }

    fn listen(&mut self, day: u32, from: u32, until: u32) {
        let (start, duration) = (at(day, from), Duration::from_secs(u64::from(until - from) * 60));
        let Household { days, incidents_a_day, appliance_factor, phase_factor, is_away, .. } = self.household;
        let is_later = day >= days / 2;
        let new_finds = self.household.new_detector_finds.filter(|_| is_later);
        let (hearing, detector) = (Hearing::Listened, Some(Uid(new_finds.is_some().into())));
        self.changes.push(Change::Span(Span { id: Uid::random(), start, duration, open: false, hearing, detector }));
        let factor = if is_later { phase_factor } else { 1.0 } * new_finds.unwrap_or(1.0);
        let today = incidents_a_day / 3300.0 * self.mood.exp() * factor;
        let false_alarms = self.household.false_alarms_a_day / 240.0 * new_finds.map_or(1.0, |_| 0.1);
        let noisiness = SOUNDS.map(|_| (0.5 * self.normal()).exp());
        let mut heard = SOUNDS.map(|(_, share, _)| self.rng.random_bool(share));
        let (mut minutes, mut near_episode, mut free_at) = (Vec::new(), BTreeSet::new(), 0);
        for minute in from..until {
            let busy = BUSY[minute as usize / 60];
            for ((is_heard, (_, share, minutes)), noisiness) in heard.iter_mut().zip(SOUNDS).zip(noisiness) {
                let begins = share / (1.0 - share) * noisiness * busy / 4.0;
                *is_heard ^= self.rng.random::<f64>() < if *is_heard { 1.0 } else { begins } / minutes;
            }
            let is_empty = is_later && is_away(day - days / 2, minute / 60);
            let sounds: Sounds =
                SOUNDS.iter().zip(heard).filter_map(|(sound, heard)| (heard && !is_empty).then_some(sound.0)).collect();
            let chance = today * busy * if sounds.contains(Ambient::Appliance) { appliance_factor } else { 1.0 };
            if minute >= free_at && !is_empty && self.rng.random::<f64>() < chance {
                free_at = minute + self.incident(at(day, minute), sounds).as_secs() as u32 / 60 + 4;
                near_episode.extend(minute - 2..free_at);
            } else if false_alarms > 0.0 && sounds.contains(Ambient::Children) && self.rng.random_bool(false_alarms) {
                self.false_alarm(day, minute, sounds);
                near_episode.extend(minute - 2..=minute + 2);
            }
            minutes.push((minute, sounds));
        }
        let mut control = Vec::new();
        for (minute, sounds) in minutes {
            match near_episode.contains(&minute) {
                true => self.changes.push(Change::Control(Control::near_episode(at(day, minute), sounds))),
                false => Control::count(&mut control, at(day, minute), sounds),
            }
        }
        self.changes.extend(control.into_iter().map(Change::Control));
    }

    fn false_alarm(&mut self, day: u32, minute: u32, sounds: Sounds) {
        let episode = self.episode(at(day, minute), 2.0, sounds);
        if f64::from(day) >= self.household.reviewed_from * f64::from(self.household.days) {
            self.changes.push(Change::Verdict {
                episode,
                verdict: Verdict::FalseAlarm,
                time: at(day, minute + 1).time,
            });
        }
    }

    fn episode(&mut self, start: Moment, seconds: f64, sounds: Sounds) -> Uid {
        let (id, rise_db) = (Uid::random(), 2.0 * self.normal() as f32);
        self.changes.push(Change::Episode(HeardEpisode {
            id,
            start,
            duration: Duration::from_secs_f64(seconds),
            open: false,
            confidence: self.rng.random_range(0.6..1.0),
            probability: 0.8,
            believed: true,
            kind: None,
            peak_level_dbfs: self.rng.random_range(-30.0..-5.0),
            level_before: Some(LevelBefore { level_dbfs: rise_db - 48.0, rise_db: Some(rise_db) }),
            sounds_before: Some(sounds),
            levels: (0..seconds.ceil() as i8).map(|second| -20 - second % 3 * 6).collect(),
            embedding: vec![self.rng.random(); 128],
            inputs: Vec::new(),
            model_hash: "0".repeat(64),
        }));
        id
    }

    /// Returns its length.
    fn incident(&mut self, start: Moment, sounds: Sounds) -> Duration {
        self.draws += 1;
        let draw = self.trial.draw(Some(self.draws)).0;
        let factor = if draw.treated { self.household.message_factor } else { 1.0 };
        let (mut left, mut elapsed, mut ids) =
            (30.0 * factor * (0.8 * self.normal()).exp(), Duration::ZERO, Vec::new());
        while left > 0.0 {
            let seconds = self.rng.random_range(1.0..14.0);
            ids.push(self.episode(Moment { time: start.time + elapsed, ..start }, seconds, sounds));
            let pause = Duration::from_secs(self.rng.random_range(2..40));
            (left, elapsed) = (left - seconds, elapsed + Duration::from_secs_f64(seconds) + pause);
        }
        let (alert, time) = (Uid::random(), start.time + Duration::from_secs(1));
        self.changes.push(Change::Alert(Alert {
            id: alert,
            kind: AlertKind::Sustained,
            time,
            utc_offset_seconds: 0,
            title: "Your child may need support".into(),
            message: "Check for noise, bright light or crowding.".into(),
            priority: Priority::High,
            episode: Some(ids[0]),
            held_back: None,
            demo: false,
        }));
        self.changes.push(Change::Decision { alert, draw });
        self.changes.extend(self.rng.random_bool(0.8).then_some(Change::Acknowledged { alert, time }));
        elapsed
    }

    fn normal(&mut self) -> f64 {
        (0..12).map(|_| self.rng.random::<f64>()).sum::<f64>() - 6.0
    }
}

fn at(day: u32, minute: u32) -> Moment {
    Moment {
        time: FIRST_DAY + SignedDuration::from_mins(i64::from(day) * 1440 + i64::from(minute)),
        utc_offset_seconds: 0,
    }
}
