//! What was listened to while the child was not away, and by which detector in which home.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::civil::Date;

use super::calendar::Calendar;
use crate::Uid;
use crate::journal::{Hearing, Presences, Span, Timeline, Whereabouts};

/// Rates can be compared only where this is the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Setup {
    pub home: Uid,
    pub detector: Option<Uid>,
}

/// One hour of one setup.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cell {
    pub hours: f32,
    /// For some of that time, nobody has said whether the child was at home.
    pub is_presence_unknown: bool,
    /// The counted incidents.
    pub incidents: u32,
    /// What the detector alone would have counted: of those, of the dismissed incidents, and of the unreviewed.
    pub detected: u32,
    pub dismissed: u32,
    pub unreviewed: u32,
}

/// One day of one setup.
pub(super) struct Stint {
    pub date: Date,
    pub setup: Setup,
    pub cells: [Cell; 24],
}

/// A listened part of a span, in UTC milliseconds.
pub(super) struct Part {
    pub time: Range<i64>,
    /// How far local time was ahead.
    pub shift_ms: i64,
    pub setup: Setup,
    pub whereabouts: Option<Whereabouts>,
}

impl Part {
    /// In the order of their starts.
    pub fn all(spans: &[(Uid, Span)], presences: &Presences) -> Vec<Self> {
        let mut parts = Vec::new();
        for &(home, span) in spans.iter().filter(|(_, span)| span.hearing == Hearing::Listened) {
            let (start, setup) = (span.start.local_ms(), Setup { home, detector: span.detector });
            let shift_ms = start - span.start.time.as_millisecond();
            for (local, whereabouts) in presences.of(home).parts(&(start..start + span.duration.as_millis() as i64)) {
                parts.push(Self { time: local.start - shift_ms..local.end - shift_ms, shift_ms, setup, whereabouts });
            }
        }
        parts.sort_by_key(|part| part.time.start);
        parts
    }

    pub fn is_away(&self) -> bool {
        self.whereabouts == Some(Whereabouts::Away)
    }

    pub fn local(&self, time: Range<i64>) -> Range<i64> {
        time.start + self.shift_ms..time.end + self.shift_ms
    }
}

#[derive(Default)]
pub(super) struct Observed {
    /// For each home, the time, and each setup from the time at which it took over.
    homes: BTreeMap<Uid, (Timeline, Vec<(i64, Setup)>)>,
    calendars: BTreeMap<Setup, Calendar<Cell>>,
}

impl Observed {
    pub fn of(parts: &[Part]) -> Self {
        let mut observed = Self::default();
        for part in parts.iter().filter(|part| !part.is_away()) {
            let (listened, setups) = observed.homes.entry(part.setup.home).or_default();
            let new = listened.add(part.time.clone())..part.time.end;
            setups.extend((!new.is_empty()).then_some((new.start, part.setup)));
            observed.calendars.entry(part.setup).or_default().spread(part.local(new), |cell, length| {
                cell.hours += length.as_secs_f32() / 3600.0;
                cell.is_presence_unknown |= part.whereabouts.is_none();
            });
        }
        observed
    }

    /// The first instant of `time` that was observed in `home`, and how much of it was.
    pub fn within(&self, home: Uid, time: &Range<i64>) -> Option<(i64, i64)> {
        let listened = &self.homes.get(&home)?.0;
        Some((listened.within(&(time.start..time.end.max(time.start + 1))).next()?.start, listened.overlap_ms(time)))
    }

    /// The cell of an instant that was observed.
    pub fn cell(&mut self, home: Uid, time_ms: i64, shift_ms: i64) -> Option<&mut Cell> {
        let setups = &self.homes.get(&home)?.1;
        let (_, setup) = setups[..setups.partition_point(|(from, _)| *from <= time_ms)].last()?;
        Some(self.calendars.get_mut(setup)?.at(time_ms + shift_ms))
    }

    pub fn listened_ms(&self, home: Uid) -> i64 {
        self.homes.get(&home).map_or(0, |(listened, _)| listened.overlap_ms(&(i64::MIN..i64::MAX)))
    }

    /// In order of their days.
    pub fn into_stints(self) -> Vec<Stint> {
        let of_setup = |(setup, calendar): (Setup, Calendar<Cell>)| {
            calendar.into_days().map(move |day| Stint { date: day.date, setup, cells: day.hours })
        };
        let mut stints: Vec<Stint> = self.calendars.into_iter().flat_map(of_setup).collect();
        stints.sort_by_cached_key(|stint| stint.date);
        stints
    }
}
