//! The figures of a report, as plain data.

use std::iter::Sum;
use std::ops::AddAssign;
use std::time::Duration;

use jiff::civil::{Date, Weekday};

use super::{MessageResult, PhaseResult, Sequence, Tag, TagFilter};
use crate::journal::{DayNote, Home, Incident};
use crate::precursor::{Precursors, Sounds};
use crate::text::format::length;
use crate::text::say;

/// A report's counts and rates. Its comparisons, tags and charts are on [its page](Self::to_html).
///
/// An incident is *counted* unless it is marked as not the child's, was heard while the child was
/// away, or is *only seen*: silent, or at a time that was not listened to. Those would inflate the rates, and are in all else.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The first day asked for, or else the first with a record. `None` if there is neither.
    pub first_day: Option<Date>,
    /// The last day, likewise.
    pub last_day: Option<Date>,
    /// The whole period.
    pub total: Tally,
    /// The days with listening or incidents, in order. Any other day was not listened to.
    pub days: Vec<Day>,
    /// The 168 hours of the week, from Monday 00:00.
    #[doc(hidden)]
    pub hours: Vec<Hour>,
    /// The phases, each compared with the one before. Without any, the two halves of a fortnight or more.
    #[doc(hidden)]
    pub phases: Vec<PhaseResult>,
    /// The sounds that came before incidents more often than before other minutes.
    #[doc(hidden)]
    pub precursors: Precursors,
    /// The sounds that did so too, but may only have come before false alarms that nobody has marked.
    #[doc(hidden)]
    pub doubted_precursors: Sounds,
    /// The messages of a trial, beginning with the reference.
    #[doc(hidden)]
    pub messages: Vec<MessageResult>,
    /// Incidents that are counted or only seen, by their duration in seconds.
    #[doc(hidden)]
    pub durations: Vec<Bin>,
    /// Their median duration.
    pub median_duration: Option<Duration>,
    /// The longest of them.
    pub longest_duration: Option<Duration>,
    /// Counted incidents by how many dB the minute before lay above the usual, where that is known.
    #[doc(hidden)]
    pub rises: Vec<Bin>,
    /// The median of those rises.
    pub median_rise_db: Option<f32>,
    /// The median level of the minute before.
    pub median_level_before_dbfs: Option<f32>,
    /// What came before, most frequent first.
    #[doc(hidden)]
    pub before: Vec<Tag>,
    /// What the child did, likewise.
    #[doc(hidden)]
    pub behaviour: Vec<Tag>,
    /// What followed, likewise.
    #[doc(hidden)]
    pub followed: Vec<Tag>,
    /// Where it was, likewise.
    #[doc(hidden)]
    pub settings: Vec<Tag>,
    /// How many incidents had each intensity, from 1 to 5.
    pub intensities: [u32; 5],
    /// Antecedents against consequences.
    #[doc(hidden)]
    pub sequences: Vec<Sequence>,
    /// What the tags and the records have been [narrowed](Self::filtered) to.
    #[doc(hidden)]
    pub filter: TagFilter,
    /// The homes that it covers, if the journal has several.
    #[doc(hidden)]
    pub homes: Vec<HomeTally>,
    /// How much of the listened time nobody has said the child's whereabouts for.
    pub presence_unknown: Duration,
    /// Incidents that were heard while the child was away. They are in no other figure.
    pub heard_while_away: u32,
    /// What helped, most frequent first.
    #[doc(hidden)]
    pub helped: Vec<Tag>,
    /// This child's incidents that were only seen, or about which something is written, oldest first.
    pub recorded: Vec<Incident>,
    /// The notes on whole days, oldest first.
    pub day_notes: Vec<DayNote>,
    /// Every other incident, counted or not, by verdict.
    #[doc(hidden)]
    pub verdicts: Verdicts,
    /// How many counted incidents were cut short by the listener's death.
    pub interrupted: u32,
    /// Time in which a running listener could not hear.
    #[doc(hidden)]
    pub gaps: Gaps,
    /// Alerts about protest or deafness.
    #[doc(hidden)]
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
    /// The incidents that were only seen, which are in no rate.
    pub only_seen: u32,
    /// The time listened to, but for that in which the child was away.
    pub listened: Duration,
    /// The time listened to while the child was away.
    pub away: Duration,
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
        let key = match self.is_observed() {
            true => "chart-cell",
            false if self.away.is_zero() => "chart-cell-unheard",
            false => "chart-cell-away",
        };
        let cell = say!(key, name = name, count = self.incidents, length = length(self.listened));
        if self.only_seen == 0 { cell } else { say!("chart-cell-also-seen", cell = cell, count = self.only_seen) }
    }

    /// Whether it has anything of which a rate is made.
    pub(crate) fn is_observed(&self) -> bool {
        self.incidents > 0 || !self.listened.is_zero()
    }

    pub(super) fn hours(&self) -> f64 {
        self.listened.as_secs_f64() / 3600.0
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.incidents += other.incidents;
        self.episodes += other.episodes;
        self.protest += other.protest;
        self.only_seen += other.only_seen;
        self.listened += other.listened;
        self.away += other.away;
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

/// One of several homes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HomeTally {
    /// Which.
    pub home: Home,
    /// What it held.
    pub tally: Tally,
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
    /// Another person. Left out.
    pub someone_else: u32,
    /// A television, or music. Left out.
    pub television: u32,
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
