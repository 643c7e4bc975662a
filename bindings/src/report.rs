//! The figures of the report, for apps that draw their own.

use std::time::Duration;

use heedful::precursor::{Ambient, Precursor, Precursors};
use heedful::report::{self, AlertCounts, MessageResult, RateRatio, Summary};

use crate::time::IsoDate;

type TagCount = report::Tag;
type HistogramBin = report::Bin;
type MessageEffect = report::Effect;
type VerdictCounts = report::Verdicts;

/// Incidents and listening within some stretch of time.
#[derive(Debug, uniffi::Record)]
pub struct Tally {
    /// The episodes of the counted incidents that started in it.
    pub episodes: u32,
    /// The time that they held protest.
    pub protest: Duration,
    /// The time listened to.
    pub listened: Duration,
    /// Episodes per listened hour, if there was any listening.
    pub per_hour: Option<f64>,
    /// The counted incidents that started in it.
    #[uniffi(default = 0)]
    pub incidents: u32,
    /// Incidents per listened hour.
    #[uniffi(default = None)]
    pub incidents_per_hour: Option<f64>,
    /// Minutes of protest per listened hour.
    #[uniffi(default = None)]
    pub protest_minutes_per_hour: Option<f64>,
}

impl From<report::Tally> for Tally {
    fn from(tally: report::Tally) -> Self {
        Self {
            episodes: tally.episodes,
            protest: tally.protest,
            listened: tally.listened,
            per_hour: tally.per_hour(),
            incidents: tally.incidents,
            incidents_per_hour: tally.incidents_per_hour(),
            protest_minutes_per_hour: tally.protest_minutes_per_hour(),
        }
    }
}

/// One local day.
#[derive(Debug, uniffi::Record)]
pub struct DayTally {
    /// Which, as in `2026-03-14`.
    pub date: IsoDate,
    /// What it held.
    pub tally: Tally,
}

/// One tag, and how many incidents have it.
#[uniffi::remote(Record)]
pub struct TagCount {
    pub text: String,
    pub incidents: u32,
}

/// One bar of a histogram. The first has no lower end, and the last no upper.
#[uniffi::remote(Record)]
pub struct HistogramBin {
    pub from: Option<f32>,
    pub below: Option<f32>,
    pub incidents: u32,
}

/// Incidents by what the caregiver said of them. The first three are counted in the rates.
#[uniffi::remote(Record)]
pub struct VerdictCounts {
    pub unreviewed: u32,
    pub right: u32,
    pub missed: u32,
    pub missed_while_not_listening: u32,
    pub silent: u32,
    pub false_alarm: u32,
    pub someone_else: u32,
    pub television: u32,
}

/// Alerts about protest that were raised, acknowledged or held back, and those about deafness.
#[uniffi::remote(Record)]
pub struct AlertCounts {
    pub raised: u32,
    pub acknowledged: u32,
    pub held_back: u32,
    pub deaf: u32,
}

/// A phase, or days that are in none and so have no name.
#[derive(Debug, uniffi::Record)]
pub struct PhaseResult {
    pub name: Option<String>,
    pub first_day: IsoDate,
    pub last_day: IsoDate,
    pub tally: Tally,
    /// Against the one before, if there is enough to compare.
    pub ratio: Option<RateRatio>,
}

/// A rate of incidents as a multiple of an earlier one. The change is clear only if `low..high` leaves out 1.
#[uniffi::remote(Record)]
pub struct RateRatio {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
    pub confidence: f64,
}

/// The sounds that stand out before the `incidents` that could be compared, if there were enough of those.
#[uniffi::remote(Record)]
pub struct Precursors {
    pub incidents: u32,
    pub control_minutes: u32,
    pub is_enough: bool,
    pub found: Vec<Precursor>,
}

/// A sound, how many incidents it came before, the 95% interval for their share, and its share of other minutes.
#[uniffi::remote(Record)]
pub struct Precursor {
    pub sound: Ambient,
    pub incidents: u32,
    pub share_low: f64,
    pub share_high: f64,
    pub control_share: f64,
}

/// One message of a trial, and the mean seconds of protest in the minutes after the alerts that had it.
#[uniffi::remote(Record)]
pub struct MessageResult {
    pub name: String,
    pub is_reference: bool,
    pub outcome_minutes: u32,
    pub alerts: u32,
    pub mean_seconds: f64,
    pub effect: Option<MessageEffect>,
}

/// How many more seconds of protest followed a message than the reference. It is clear only if `low..high` leaves out 0.
#[uniffi::remote(Record)]
pub struct MessageEffect {
    pub seconds: f64,
    pub low: f64,
    pub high: f64,
    pub confidence: f64,
}

/// What a report shows. Incidents marked as not the child's are only in `verdicts`.
#[derive(Debug, uniffi::Record)]
pub struct ReportSummary {
    /// The whole period.
    pub total: Tally,
    /// The days with listening or incidents. Any other day was not listened to.
    pub days: Vec<DayTally>,
    /// The 168 hours of the week, from Monday 00:00.
    pub hours: Vec<Tally>,
    /// Incidents by their duration in seconds.
    pub durations: Vec<HistogramBin>,
    /// Their median duration.
    pub median_duration: Option<Duration>,
    /// Incidents by how many dB the minute before lay above the usual.
    pub rises: Vec<HistogramBin>,
    /// What came before, most frequent first.
    pub before: Vec<TagCount>,
    /// What helped, most frequent first.
    pub helped: Vec<TagCount>,
    /// Every incident, by verdict.
    pub verdicts: VerdictCounts,
    /// The alerts.
    pub alerts: AlertCounts,
    /// Time in which a running monitor could not hear.
    pub deaf: Duration,
    /// The phases, each compared with the one before. Without any, the two halves of a fortnight or more.
    pub phases: Vec<PhaseResult>,
    /// The sounds that came before incidents more often than before other minutes.
    pub precursors: Precursors,
    /// The messages of a trial, beginning with the reference.
    pub messages: Vec<MessageResult>,
}

impl From<Summary> for ReportSummary {
    fn from(summary: Summary) -> Self {
        let Summary { durations, median_duration, rises, before, helped, verdicts, alerts, gaps, .. } = summary;
        let phase = |report::PhaseResult { name, first_day, last_day, tally, ratio, .. }| PhaseResult {
            name,
            first_day,
            last_day,
            tally: tally.into(),
            ratio,
        };
        Self {
            total: summary.total.into(),
            days: summary.days.iter().map(|day| DayTally { date: day.date, tally: day.tally.into() }).collect(),
            hours: summary.hours.iter().map(|hour| hour.tally.into()).collect(),
            phases: summary.phases.into_iter().map(phase).collect(),
            precursors: summary.precursors,
            messages: summary.messages,
            durations,
            median_duration,
            rises,
            before,
            helped,
            verdicts,
            alerts,
            deaf: gaps.stalled + gaps.digital_silence + gaps.overrun,
        }
    }
}
