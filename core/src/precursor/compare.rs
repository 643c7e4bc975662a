//! Compares the sounds before incidents with those before other minutes at the same times of day.
//!
//! An empty house is quiet and has no incidents, so any voice would seem to bring them on. The control therefore comes only
//! from hours that show the child to be there, and weekends are kept apart from school days.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Ambient, ControlCounts, Sounds};
use crate::Uid;
use crate::statistics::{design_effect, normal_quantile, wilson};

/// The chance of naming any sound wrongly. Each sound gets an equal part of it.
const FALSE_CLAIMS: f64 = 0.02;
/// Fewer incidents than this say nothing, and no sound is named that came before fewer than the second figure.
const LEAST_INCIDENTS: u32 = 5;
const LEAST_WITH_SOUND: u32 = 4;
/// An hour of the day needs this many control minutes, or it borrows those of the hours next to it.
const LEAST_MINUTES: f64 = 10.0;
/// Windows overlap and sounds last, so at least this many control minutes count as one observation.
const MINUTES_PER_OBSERVATION: f64 = 4.0;

/// An incident whose surroundings were heard.
pub(crate) struct Case {
    pub home: Uid,
    /// The local hour since 1970 in which it began.
    pub hour: i64,
    pub sounds: Sounds,
    pub is_confirmed: bool,
}

/// The control minutes of one local hour since 1970.
pub(crate) struct ControlHour {
    pub home: Uid,
    pub hour: i64,
    pub counts: ControlCounts,
}

/// A sound that comes before incidents more often than chance would explain. That does not show that it causes them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Precursor {
    /// The sound.
    pub sound: Ambient,
    /// How many of the [compared incidents](Precursors::incidents) it came before.
    pub incidents: u32,
    /// The lower end of the 95% interval for their share.
    pub share_low: f64,
    /// Its upper end.
    pub share_high: f64,
    /// The share of other minutes, at the same times of day, that it came before.
    pub control_share: f64,
}

/// What the comparison found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Precursors {
    /// The incidents whose surroundings were heard, at a time of day that has a control.
    pub incidents: u32,
    /// The control minutes at those times of day.
    pub control_minutes: u32,
    /// There were enough of both to compare.
    pub is_enough: bool,
    /// The sounds that stand out, the clearest first.
    pub found: Vec<Precursor>,
}

/// Minutes, and those with each sound.
#[derive(Clone, Copy, Default)]
struct Totals(f64, [f64; Ambient::ALL.len()]);

impl Totals {
    fn add(&mut self, other: Self) {
        self.0 += other.0;
        self.1.iter_mut().zip(other.1).for_each(|(sum, more)| *sum += more);
    }
}

impl Precursors {
    /// The sounds that were found.
    pub fn sounds(&self) -> Sounds {
        self.found.iter().map(|precursor| precursor.sound).collect()
    }

    /// A sound that the detector can mistake for protest also comes before the false alarms that it causes. So it is named
    /// only if it stands out before the confirmed incidents too. Returns the sounds that were left out for that.
    pub(crate) fn checked(mut cases: Vec<Case>, control: &[ControlHour]) -> (Self, Sounds) {
        let mut all = Self::of(&cases, control);
        let is_like_protest = |it: &Precursor| !matches!(it.sound, Ambient::Appliance | Ambient::Traffic);
        cases.retain(|case| case.is_confirmed);
        let confirmed = all.found.iter().any(is_like_protest).then(|| Self::of(&cases, control).sounds());
        let doubted =
            all.found.extract_if(.., |it| is_like_protest(it) && !confirmed.unwrap_or_default().contains(it.sound));
        let doubted = doubted.map(|it| it.sound).collect();
        (all, doubted)
    }

    pub(super) fn of(cases: &[Case], control: &[ControlHour]) -> Self {
        let totals = |hour: &ControlHour| Totals(hour.counts.minutes.into(), hour.counts.with_sound.map(f64::from));
        let homes = Vec::from_iter(BTreeSet::from_iter(cases.iter().map(|case| case.home)));
        let stratum = |home: Uid, hour: i64| {
            // 1970 began on a Thursday.
            let is_weekend = matches!(hour.div_euclid(24).rem_euclid(7), 2 | 3);
            (homes.partition_point(|&other| other < home) * 2 + usize::from(is_weekend)) * 24
                + hour.rem_euclid(24) as usize
        };
        let with_case: HashSet<(Uid, i64)> = cases.iter().map(|case| (case.home, case.hour)).collect();
        let days: HashSet<(Uid, i64)> = with_case.iter().map(|(home, hour)| (*home, hour.div_euclid(24))).collect();
        // An hour may have several rows.
        let with_children = control.iter().filter(|it| it.counts.with_sound[Ambient::Children as usize] > 0);
        let with_children = with_children.filter(|it| days.contains(&(it.home, it.hour.div_euclid(24))));
        let with_child: HashSet<(Uid, i64)> = with_children.map(|it| (it.home, it.hour)).chain(with_case).collect();
        let control: Vec<_> = control.iter().filter(|it| with_child.contains(&(it.home, it.hour))).collect();
        let mut by_hour = vec![Totals::default(); homes.len() * 48];
        control.iter().for_each(|hour| by_hour[stratum(hour.home, hour.hour)].add(totals(hour)));
        let hours_for = |place: usize| match by_hour[place].0 >= LEAST_MINUTES {
            true => vec![place],
            false => [23, 0, 1].map(|later| place - place % 24 + (place + later) % 24).to_vec(),
        };

        // Each incident spreads a weight of one over the control minutes of its time of day.
        let (mut weights, mut compared) = (vec![0.0; by_hour.len()], Vec::new());
        for case in cases {
            let hours = hours_for(stratum(case.home, case.hour));
            let minutes: f64 = hours.iter().map(|&hour| by_hour[hour].0).sum();
            if minutes >= LEAST_MINUTES {
                hours.iter().for_each(|&hour| weights[hour] += 1.0 / minutes);
                compared.push(case);
            }
        }
        let mut days = BTreeMap::<i64, Totals>::new();
        for hour in control.iter().filter(|hour| weights[stratum(hour.home, hour.hour)] > 0.0) {
            days.entry(hour.hour.div_euclid(24)).or_default().add(totals(hour));
        }
        let (incidents, control_minutes) = (compared.len() as u32, days.values().map(|day| day.0).sum::<f64>() as u32);
        let is_enough = incidents >= LEAST_INCIDENTS;
        let weighed = |count: &dyn Fn(&Totals, f64) -> f64| -> f64 {
            by_hour.iter().zip(&weights).map(|(hour, weight)| count(hour, weight / f64::from(incidents))).sum()
        };
        let effective_minutes = 1.0 / weighed(&|hour, weight| hour.0 * weight * weight);
        let judge = |sound: Ambient| {
            let by_day: Vec<_> = days.values().map(|day| (day.1[sound as usize], day.0)).collect();
            let observations = effective_minutes / design_effect(&by_day).max(MINUTES_PER_OBSERVATION);
            judge(sound, &compared, weighed(&|hour, weight| hour.1[sound as usize] * weight).min(1.0), observations)
        };
        let mut found: Vec<Precursor> = Ambient::ALL.into_iter().filter(|_| is_enough).filter_map(judge).collect();
        found.sort_by(|a, b| (b.share_low - b.control_share).total_cmp(&(a.share_low - a.control_share)));
        Self { incidents, control_minutes, is_enough, found }
    }
}

/// A sound stands out if even the lowest share that fits the incidents lies above the highest that fits the control.
fn judge(sound: Ambient, cases: &[&Case], control_share: f64, control_observations: f64) -> Option<Precursor> {
    let mut days = BTreeMap::<i64, (f64, f64)>::new();
    for case in cases {
        let day = days.entry(case.hour.div_euclid(24)).or_default();
        *day = (day.0 + f64::from(case.sounds.contains(sound)), day.1 + 1.0);
    }
    let incidents = cases.iter().filter(|case| case.sounds.contains(sound)).count() as u32;
    // One noisy day with many incidents is nearer to one observation than to many.
    let observations = cases.len() as f64 / design_effect(&days.into_values().collect::<Vec<_>>());
    let share = f64::from(incidents) / cases.len() as f64;
    let lowest = *wilson(share, observations, normal_quantile(FALSE_CLAIMS / Ambient::ALL.len() as f64)).start();
    let highest = *wilson(control_share, control_observations, normal_quantile(0.05)).end();
    let (share_low, share_high) = wilson(share, observations, normal_quantile(0.025)).into_inner();
    let precursor = Precursor { sound, incidents, share_low, share_high, control_share };
    (incidents >= LEAST_WITH_SOUND && lowest > highest).then_some(precursor)
}
