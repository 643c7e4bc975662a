//! The page of a day's note and the phases, the page of presence, and the state of the daily copy.

use std::time::Duration;

use jiff::civil::{Date, Time, Weekday};

use crate::Moment;
use crate::journal::{Absence, Journal, JournalError, Mark, Period, Phase, Whereabouts};
use crate::text::format::{date, short_period};
use crate::text::{clock_time, say};

const MOST_MARKS: usize = 10;
/// What a weekday's hours are before a caregiver has chosen any.
const SCHOOL_MINUTES: [i32; 2] = [9 * 60, 15 * 60];
/// With the time between two checks, a day.
const COPY_EVERY: Duration = Duration::from_hours(23);
const COPY_IS_LATE: Duration = Duration::from_hours(72);

/// The page on which a caregiver writes about a day, and begins or ends a phase on it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct DayPage {
    /// The day's note.
    pub note: String,
    /// Every phase, newest first.
    pub phases: Vec<PhaseLine>,
}

/// A phase in a list.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct PhaseLine {
    /// Its name.
    pub name: String,
    /// Its days, in words.
    pub days: String,
    /// Names it, for removing it.
    pub first_day: Date,
    /// Ending it on the page's day would shorten it.
    pub can_end: bool,
}

impl DayPage {
    /// The page of `day`.
    pub fn of(journal: &Journal, day: Date) -> Result<Self, JournalError> {
        let line = |Phase { name, first_day, last_day }| PhaseLine {
            name,
            days: last_day.map_or_else(
                || say!("days-since", day = date("date-short", first_day)),
                |last| short_period(first_day, last),
            ),
            first_day,
            can_end: first_day <= day && last_day.is_none_or(|last| day < last),
        };
        let note = journal.day_notes(Period { from: Some(day), to: Some(day) })?.pop().map(|note| note.text);
        Ok(Self { note: note.unwrap_or_default(), phases: journal.phases()?.into_iter().rev().map(line).collect() })
    }
}

/// The page on which a caregiver says when the child is away.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct PresencePage {
    /// The switch is on.
    pub is_away: bool,
    /// The latest schedule, from Monday on.
    pub week: Vec<ScheduleDay>,
    /// The latest marks, newest first.
    pub marks: Vec<String>,
}

/// One weekday of the schedule. Equal times are a whole day and night.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct ScheduleDay {
    /// Its name.
    pub label: String,
    /// The child is away between these times.
    pub is_away: bool,
    /// In minutes after midnight.
    pub from_minute: i32,
    /// Likewise.
    pub until_minute: i32,
}

impl PresencePage {
    /// As things stand.
    pub fn of(journal: &Journal) -> Result<Self, JournalError> {
        let (absences, marks) = (journal.schedules()?.pop().unwrap_or_default().1, journal.presence_marks()?);
        let day = |weekday: Weekday| {
            let absence = absences.iter().find(|it| it.weekday == weekday);
            let minute = |time: Time| i32::from(time.hour()) * 60 + i32::from(time.minute());
            let [from_minute, until_minute] = absence.map_or(SCHOOL_MINUTES, |it| [it.from, it.until].map(minute));
            let label = say!("weekday", number = weekday.to_monday_one_offset());
            ScheduleDay { label, is_away: absence.is_some(), from_minute, until_minute }
        };
        Ok(Self {
            is_away: marks.iter().any(|mark| mark.until.is_none()),
            week: Weekday::Monday.cycle_forward().take(7).map(day).collect(),
            marks: marks.iter().rev().filter_map(mark_line).take(MOST_MARKS).collect(),
        })
    }
}

/// Saves a [`PresencePage::week`], from `first_day` on or for all time.
pub fn save_week(journal: &mut Journal, first_day: Option<Date>, week: &[ScheduleDay]) -> Result<(), JournalError> {
    let time = |minute: i32| Time::MIN.wrapping_add(jiff::SignedDuration::from_mins(minute.into()));
    let away = Weekday::Monday.cycle_forward().zip(week).filter(|(_, day)| day.is_away);
    let absences =
        away.map(|(weekday, day)| Absence { weekday, from: time(day.from_minute), until: time(day.until_minute) });
    journal.set_schedule(first_day, &absences.collect::<Vec<_>>())
}

/// Marks the whole days from one to the other, in whichever order they were chosen.
pub fn mark_days(journal: &mut Journal, days: [Date; 2], whereabouts: Option<Whereabouts>) -> Result<(), JournalError> {
    let end = days[0].max(days[1]).tomorrow().map_err(|error| JournalError::Invalid(error.to_string()))?;
    journal.mark_presence(days[0].min(days[1]).into()..end.into(), whereabouts)
}

fn mark_line(&Mark { from, until, whereabouts }: &Mark) -> Option<String> {
    let until = until?;
    let at = |time: jiff::civil::DateTime| {
        say!("date-and-time", date = date("date-day-month", time.date()), time = clock_time(time.time()))
    };
    let when = match (from.time(), until.time()) == (Time::MIN, Time::MIN) {
        true if from.date().tomorrow().ok() == Some(until.date()) => date("date-short", from.date()),
        true => short_period(from.date(), until.date().yesterday().ok()?),
        false => say!("date-range", first = at(from), last = at(until)),
    };
    let key = whereabouts.map_or("presence-was-usual", |it| {
        if it == Whereabouts::Away { "presence-was-away" } else { "presence-was-home" }
    });
    Some(say!(key, when = when))
}

/// How the daily copy of the record stands, once a family has chosen a place for it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct CopyState {
    /// It is time to save another.
    pub is_due: bool,
    /// When the last was saved, or that something is wrong.
    pub text: String,
}

impl CopyState {
    /// How often an app asks whether one is due.
    pub const CHECK_EVERY: Duration = Duration::from_hours(1);

    /// When the last copy was `saved`, if any was.
    pub fn of(saved: Option<Moment>, now: Moment) -> Self {
        // A copy from the future was saved by a clock that was wrong.
        let age = saved.and_then(|saved| Duration::try_from(now.time.duration_since(saved.time)).ok());
        let text = match saved.zip(age) {
            Some((saved, age)) => {
                let when = say!(
                    "date-and-time",
                    date = date("date-in-year", saved.local().date()),
                    time = clock_time(saved.local().time())
                );
                say!(if age < COPY_IS_LATE { "copy-saved" } else { "copy-late" }, when = when)
            }
            None => say!("copy-never"),
        };
        Self { is_due: age.is_none_or(|age| age >= COPY_EVERY), text }
    }
}
