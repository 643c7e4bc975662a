//! The figures of a report, as plain data.

use std::iter::Sum;
use std::ops::AddAssign;
use std::time::Duration;

use jiff::civil::{Date, Weekday};

use super::{MessageResult, PhaseResult};
use crate::journal::{DayNote, Incident};
use crate::precursor::Precursors;
use crate::text::format::length;
use crate::text::say;

/// All that a report shows.
///
/// An incident is *counted* unless it is marked as a false alarm or as someone else's, was silent, or was seen at a time
/// that was not listened to. The last two kinds would inflate the rates, so they are only in the tags, records and verdicts.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The first day asked for, or else the first with a record. `None` if there is neither.
    pub first_day: Option<Date>,
    /// The last day, likewise.
    pub last_day: Option<Date>,
    /// The whole period.
    pub total: Tally,
    /// The days with listening or counted incidents, in order. Any other day was not listened to.
    pub days: Vec<Day>,
    /// The 168 hours of the week, from Monday 00:00.
    pub hours: Vec<Hour>,
    /// The phases, each compared with the one before. Without any, the two halves of a fortnight or more.
    pub phases: Vec<PhaseResult>,
    /// The sounds that came before incidents more often than before other minutes.
    pub precursors: Precursors,
    /// The messages of a trial, beginning with the reference.
    pub messages: Vec<MessageResult>,
    /// Counted incidents by their duration in seconds.
    pub durations: Vec<Bin>,
    /// Their median duration.
    pub median_duration: Option<Duration>,
    /// The longest of them.
    pub longest_duration: Option<Duration>,
    /// Counted incidents by how many dB the minute before lay above the usual, where that is known.
    pub rises: Vec<Bin>,
    /// The median of those rises.
    pub median_rise_db: Option<f32>,
    /// The median level of the minute before.
    pub median_level_before_dbfs: Option<f32>,
    /// What came before, most frequent first.
    pub before: Vec<Tag>,
    /// What helped, most frequent first.
    pub helped: Vec<Tag>,
    /// This child's incidents that were only seen, or about which something is written, oldest first.
    pub recorded: Vec<Incident>,
    /// The notes on whole days, oldest first.
    pub day_notes: Vec<DayNote>,
    /// Every incident, counted or not, by verdict.
    pub verdicts: Verdicts,
    /// How many counted incidents were cut short by the listener's death.
    pub interrupted: u32,
    /// Time in which a running listener could not hear.
    pub gaps: Gaps,
    /// Alerts about protest or deafness.
    pub alerts: AlertCounts,
}

/// Incidents and listening within some stretch of time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// The counted incidents that started in it.
    pub incidents: u32,
    /// Their episodes. An incident that was only seen has one.
    pub episodes: u32,
    /// The time that they held protest.
    pub protest: Duration,
    /// The time listened to.
    pub listened: Duration,
    /// Further listening to that same time, by a second listener or recording.
    pub listened_again: Duration,
}

impl Tally {
    /// Incidents per listened hour, or `None` without listening.
    pub fn incidents_per_hour(&self) -> Option<f64> {
        (!self.listened.is_zero()).then(|| f64::from(self.incidents) / self.hours())
    }

    /// Minutes of protest per listened hour, likewise.
    pub fn protest_minutes_per_hour(&self) -> Option<f64> {
        (!self.listened.is_zero()).then(|| self.protest.as_secs_f64() / 60.0 / self.hours())
    }

    /// As a phrase about the time called `name`.
    pub(crate) fn describe(&self, name: &str) -> String {
        let key = if *self == Self::default() { "chart-cell-unheard" } else { "chart-cell" };
        say!(key, name = name, count = self.incidents, length = length(self.listened))
    }

    pub(super) fn hours(&self) -> f64 {
        self.listened.as_secs_f64() / 3600.0
    }

    /// Episodes per listened hour, or `None` without listening.
    ///
    /// Time that was listened to twice counts twice here, because its episodes do.
    pub fn per_hour(&self) -> Option<f64> {
        let hours = (self.listened + self.listened_again).as_secs_f64() / 3600.0;
        (hours > 0.0).then(|| f64::from(self.episodes) / hours)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.incidents += other.incidents;
        self.episodes += other.episodes;
        self.protest += other.protest;
        self.listened += other.listened;
        self.listened_again += other.listened_again;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        let mut sum = Self::default();
        tallies.for_each(|tally| sum += tally);
        sum
    }
}

/// One local day.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Day {
    /// Which.
    pub date: Date,
    /// What it held.
    pub tally: Tally,
}

/// One hour of the week, summed over all weeks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Hour {
    /// The day of the week.
    pub weekday: Weekday,
    /// The hour of the day, from 0 to 23.
    pub hour: u8,
    /// What it held.
    pub tally: Tally,
}

/// One bar of a histogram.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bin {
    /// The lowest value in it; `None` for the first bin.
    pub from: Option<f32>,
    /// The lowest value of the next; `None` for the last bin.
    pub below: Option<f32>,
    /// How many incidents fall in it.
    pub incidents: u32,
}

/// One tag. Spellings that differ only in case are the same tag.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    /// As it was first written.
    pub text: String,
    /// How many incidents have it.
    pub incidents: u32,
}

/// Incidents by what the caregiver said of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Verdicts {
    /// Detected, and not judged. Counted.
    pub unreviewed: u32,
    /// Confirmed. Counted.
    pub right: u32,
    /// Added by the caregiver, at a time that was listened to. Counted.
    pub missed: u32,
    /// Added by the caregiver, at a time that was not. Left out.
    pub missed_while_not_listening: u32,
    /// Added by the caregiver as silent. Left out.
    pub silent: u32,
    /// No protest. Left out.
    pub false_alarm: u32,
    /// Someone else, or a television. Left out.
    pub someone_else: u32,
}

/// Time in which a running listener could not hear, by cause.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Gaps {
    /// No audio arrived.
    pub stalled: Duration,
    /// Only zeros arrived.
    pub digital_silence: Duration,
    /// The detector fell behind.
    pub overrun: Duration,
}

/// Alerts, whatever the later verdict on their episodes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct AlertCounts {
    /// Alerts about protest that were raised, escalations included.
    pub raised: u32,
    /// Those of them that a caregiver acknowledged.
    pub acknowledged: u32,
    /// Alerts about protest that were held back.
    pub held_back: u32,
    /// Alerts that the monitor could not hear.
    pub deaf: u32,
}
