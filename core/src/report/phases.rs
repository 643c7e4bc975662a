//! Compares the rate of incidents in each phase with that of the phase before, as far as both were observed alike.
//!
//! Only time with the same home and detector is compared. A change that stands out there is claimed only if it is still
//! found when neither reviewing nor an empty house can have made it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::civil::{Date, Weekday};

use super::observed::{Cell, Setup, Stint};
use super::ratio::{Count, RateRatio, rate_ratio};
use super::{Day, Tally};
use crate::Uid;
use crate::journal::{HOUR_MS, JournalError, Phase, day_at};
use crate::precursor::{Ambient, ControlHour};

/// The chance that a report names any change that is none. Each comparison gets an equal part of it.
const FALSE_CLAIMS: f64 = 0.01;
/// The chance that a change which reviewing or absence has made passes the check for that.
const FALSE_PASSES: f64 = 0.025;
/// Without phases, a time with this many listened days is compared with itself.
const LEAST_DAYS_TO_HALVE: usize = 14;
/// With this share of its detections reviewed, a run has too few false alarms left to matter.
const REVIEWED: f64 = 0.9;
/// Hours of the day without an incident, in which this many were to be expected, may be a regular absence.
const MISSING_INCIDENTS: f64 = 3.0;
/// A day is hushed if a kind of voice that fills this share of a lively day's minutes fills a fifth as many of its own.
const USUAL_VOICE: f64 = 0.1;
const HUSHED: f64 = 0.2;

/// A run of days, and how it differs from the run before it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PhaseResult {
    /// The phase's name. `None` for days that are in no phase.
    pub name: Option<String>,
    /// Its first day that was listened to.
    pub first_day: Date,
    /// Its last.
    pub last_day: Date,
    /// What it held.
    pub tally: Tally,
    /// `None` for the first, and where it is withheld.
    pub ratio: Option<RateRatio>,
    /// Why it is not compared with the run before.
    pub withheld: Option<Withheld>,
}

/// Why two runs of days are not compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Withheld {
    /// They have too few days or incidents.
    TooLittle,
    /// They were mostly heard in different homes.
    Home,
    /// The model, the sensitivity or the lessons changed.
    Detector,
    /// The difference may come from what caregivers reviewed, added or merged.
    Review,
    /// It may come from times at which the child was not there.
    Presence,
}

type Runs<'a> = [&'a [Stint]; 2];
/// Reads the control of the days from one to another.
pub(super) type ReadControl<'a> = &'a dyn Fn(Date, Date) -> Result<Vec<ControlHour>, JournalError>;

pub(super) fn compare(
    days: &[Day],
    stints: &[Stint],
    phases: &[Phase],
    control: ReadControl<'_>,
) -> Result<Vec<PhaseResult>, JournalError> {
    let phase_of = |day: &Day| {
        let begun = phases.partition_point(|phase| phase.first_day <= day.date);
        (begun, phases[..begun].last().filter(|phase| phase.last_day.is_none_or(|last| day.date <= last)))
    };
    let days: Vec<Day> = days.iter().copied().filter(|day| day.tally.is_observed()).collect();
    let mut runs: Vec<&[Day]> = days.chunk_by(|a, b| phase_of(a) == phase_of(b)).collect();
    if runs.len() == 1 && phase_of(&days[0]).1.is_none() {
        let (earlier, later) = days.split_at(days.len() / 2);
        runs = if days.len() < LEAST_DAYS_TO_HALVE { Vec::new() } else { vec![earlier, later] };
    }
    let ends = |run: &[Day]| (run[0].date, run[run.len() - 1].date);
    let stints_of = |run: &[Day]| {
        let (first, last) = ends(run);
        &stints[stints.partition_point(|it| it.date < first)..stints.partition_point(|it| it.date <= last)]
    };
    let tail = FALSE_CLAIMS / 2.0 / runs.len().saturating_sub(1).max(1) as f64;
    let result = |(place, run): (usize, &&[Day])| {
        let (first_day, last_day) = ends(run);
        let compared =
            |earlier: &[Day]| judge([earlier, run].map(stints_of), tail, || control(earlier[0].date, last_day));
        let compared = place.checked_sub(1).map(|earlier| compared(runs[earlier])).transpose()?;
        Ok(PhaseResult {
            name: phase_of(&run[0]).1.map(|phase| phase.name.clone()),
            first_day,
            last_day,
            tally: run.iter().map(|day| day.tally).sum(),
            ratio: compared.and_then(Result::ok),
            withheld: compared.and_then(Result::err),
        })
    };
    runs.iter().enumerate().map(result).collect()
}

fn judge(
    runs: Runs<'_>,
    tail: f64,
    control: impl FnOnce() -> Result<Vec<ControlHour>, JournalError>,
) -> Result<Result<RateRatio, Withheld>, JournalError> {
    let (counted, all) = (|cell: &Cell| cell.incidents, |_: &Stint, _| true);
    let Some(found) = ratio(runs, |setup| setup, counted, all, tail) else {
        let would_do = |alike: fn(Setup) -> Setup| ratio(runs, alike, counted, all, tail).is_some();
        return Ok(Err(
            match (would_do(|it| Setup { detector: None, ..it }), would_do(|_| Setup { home: Uid(0), detector: None }))
            {
                (true, _) => Withheld::Detector,
                (false, true) => Withheld::Home,
                (false, false) => Withheld::TooLittle,
            },
        ));
    };
    if !found.is_clear() {
        return Ok(Ok(found));
    }
    let agrees =
        |other: Option<RateRatio>| other.is_some_and(|it| if found.ratio < 1.0 { it.high < 1.0 } else { it.low > 1.0 });
    // A false alarm counts until someone marks it, so unless nearly all were reviewed, they all count.
    let is_reviewed = runs.iter().all(|run| {
        let sum = |of: fn(&Cell) -> u32| f64::from(run.iter().flat_map(|stint| &stint.cells).map(of).sum::<u32>());
        sum(|cell| cell.unreviewed) <= (1.0 - REVIEWED) * sum(|cell| cell.detected + cell.dismissed)
    });
    let detected = |cell: &Cell| cell.detected + if is_reviewed { 0 } else { cell.dismissed };
    if !agrees(ratio(runs, |setup| setup, detected, all, FALSE_PASSES)) {
        return Ok(Err(Withheld::Review));
    }
    let (hushed, missing) = (hushed_days(&control()?), hours_without_incidents(runs, found.ratio));
    let is_surely_there = |stint: &Stint, hour: usize| {
        let shows_the_child =
            || stint.cells.iter().any(|cell| cell.incidents > 0) && !hushed.contains(&(stint.setup.home, stint.date));
        !stint.cells[hour].is_presence_unknown
            || !missing.contains(&(stint.setup.home, is_weekend(stint.date), hour)) && shows_the_child()
    };
    let holds = agrees(ratio(runs, |setup| setup, detected, is_surely_there, FALSE_PASSES));
    Ok(if holds { Ok(found) } else { Err(Withheld::Presence) })
}

/// Of the hours that are `wanted`, with a stratum for each hour of the day and each setup that is not `alike`.
fn ratio(
    runs: Runs<'_>,
    alike: fn(Setup) -> Setup,
    incidents: impl Fn(&Cell) -> u32,
    wanted: impl Fn(&Stint, usize) -> bool,
    tail: f64,
) -> Option<RateRatio> {
    let setups = Vec::from_iter(BTreeSet::from_iter(runs.into_iter().flatten().map(|stint| alike(stint.setup))));
    let counts = |run: &[Stint]| {
        let mut counts = Vec::new();
        for stint in run {
            let first = 24 * setups.partition_point(|&setup| setup < alike(stint.setup));
            for (hour, cell) in
                stint.cells.iter().enumerate().filter(|(hour, cell)| cell.hours > 0.0 && wanted(stint, *hour))
            {
                let (hours, incidents) = (cell.hours.into(), incidents(cell).into());
                counts.push(Count { date: stint.date, stratum: first + hour, hours, incidents });
            }
        }
        counts
    };
    rate_ratio(runs.map(counts), tail)
}

/// The hours of school days or of weekends, in each home, in which the calmer run has no incident at all, though even its
/// own lower rate would have given some. They look like school.
fn hours_without_incidents(runs: Runs<'_>, ratio: f64) -> HashSet<(Uid, bool, usize)> {
    let (calmer, factor) = (usize::from(ratio < 1.0), ratio.min(1.0 / ratio));
    let mut sums = BTreeMap::<(Uid, bool), [[(f64, f64); 2]; 24]>::new();
    for (side, stint) in runs.iter().enumerate().flat_map(|(side, run)| run.iter().map(move |stint| (side, stint))) {
        for (sum, cell) in
            sums.entry((stint.setup.home, is_weekend(stint.date))).or_default().iter_mut().zip(stint.cells)
        {
            sum[side] = (sum[side].0 + f64::from(cell.hours), sum[side].1 + f64::from(cell.incidents));
        }
    }
    let mut missing = HashSet::new();
    for ((home, is_weekend), sums) in sums {
        let expected = |&hour: &usize| {
            let (hours, incidents) = sums[hour][1 - calmer];
            if hours > 0.0 { incidents / hours * factor * sums[hour][calmer].0 } else { 0.0 }
        };
        let hours = Vec::from_iter(0..24);
        for block in hours.split(|&hour| sums[hour][calmer].1 > 0.0) {
            if block.iter().map(expected).sum::<f64>() >= MISSING_INCIDENTS {
                missing.extend(block.iter().map(|&hour| (home, is_weekend, hour)));
            }
        }
    }
    missing
}

/// The days on which a home lacked the voices that it usually has. Its false alarms would hide that it was empty.
fn hushed_days(control: &[ControlHour]) -> HashSet<(Uid, Date)> {
    let mut hushed = HashSet::new();
    for voice in [Ambient::Children, Ambient::Speech] {
        let mut homes = BTreeMap::<Uid, BTreeMap<i64, (f64, f64)>>::new();
        for ControlHour { home, hour, counts } in control {
            let day = homes.entry(*home).or_default().entry(hour.div_euclid(24)).or_default();
            *day = (day.0 + f64::from(counts.with_sound[voice as usize]), day.1 + f64::from(counts.minutes));
        }
        for (home, days) in homes {
            let share = |(with, minutes): &(f64, f64)| with / minutes.max(1.0);
            let mut shares: Vec<f64> = days.values().map(share).collect();
            shares.sort_by(f64::total_cmp);
            let lively = shares[shares.len() * 3 / 4];
            let days = days.iter().filter(|(_, day)| lively >= USUAL_VOICE && share(day) < HUSHED * lively);
            hushed.extend(days.map(|(day, _)| (home, day_at(day * 24 * HOUR_MS))));
        }
    }
    hushed
}

fn is_weekend(date: Date) -> bool {
    matches!(date.weekday(), Weekday::Saturday | Weekday::Sunday)
}
