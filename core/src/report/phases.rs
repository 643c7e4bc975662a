//! Compares the rate of incidents in each phase with that of the phase before.

use jiff::civil::Date;

use super::Tally;
use super::calendar::CalendarDay;
use crate::journal::Phase;
use crate::statistics::{t_quantile, wilson};

/// The chance that a report names any change that is none. Each comparison gets an equal part of it.
const FALSE_CLAIMS: f64 = 0.01;
/// Each side of a comparison needs this many listened days, and both together this many incidents.
const LEAST_DAYS: usize = 5;
const LEAST_INCIDENTS: f64 = 10.0;
/// Without phases, a time with this many listened days is compared with itself.
const LEAST_DAYS_TO_HALVE: usize = 14;
/// The correlation of one day with the next is estimated from few days, so it is not believed beyond this.
const MOST_CORRELATION: f64 = 0.6;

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
    /// `None` for the first, and where there is too little to compare.
    pub ratio: Option<RateRatio>,
}

/// A rate of incidents as a multiple of an earlier one, at the same times of day.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RateRatio {
    /// Mantel and Haenszel's estimate. It is infinite if the earlier time had no incident.
    pub ratio: f64,
    /// The lower end of its interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The interval's confidence: 0.99, or more if the report holds several.
    pub confidence: f64,
}

impl RateRatio {
    /// Whether the interval leaves out "no change".
    pub fn is_clear(&self) -> bool {
        self.high < 1.0 || self.low > 1.0
    }
}

pub(super) fn compare(days: &[CalendarDay], phases: &[Phase]) -> Vec<PhaseResult> {
    let phase_of = |day: &CalendarDay| {
        let begun = phases.partition_point(|phase| phase.first_day <= day.date);
        (begun, phases[..begun].last().filter(|phase| phase.last_day.is_none_or(|last| day.date <= last)))
    };
    let mut runs: Vec<&[CalendarDay]> = days.chunk_by(|a, b| phase_of(a) == phase_of(b)).collect();
    if runs.len() == 1 && phase_of(&days[0]).1.is_none() {
        let (earlier, later) = days.split_at(days.len() / 2);
        runs = if days.len() < LEAST_DAYS_TO_HALVE { Vec::new() } else { vec![earlier, later] };
    }
    let tail = FALSE_CLAIMS / 2.0 / runs.len().saturating_sub(1).max(1) as f64;
    let result = |(place, run): (usize, &&[CalendarDay])| PhaseResult {
        name: phase_of(&run[0]).1.map(|phase| phase.name.clone()),
        first_day: run[0].date,
        last_day: run[run.len() - 1].date,
        tally: run.iter().map(CalendarDay::total).sum(),
        ratio: place.checked_sub(1).and_then(|earlier| rate_ratio([runs[earlier], run], tail)),
    };
    runs.iter().enumerate().map(result).collect()
}

/// Given the incidents of one hour of the day, the share in the later run is binomial. The interval is Wilson's for that
/// share, over all hours, with fewer trials where days vary more than chance would have it.
fn rate_ratio(runs: [&[CalendarDay]; 2], tail: f64) -> Option<RateRatio> {
    let by_hour = runs.map(|run| -> [Tally; 24] { std::array::from_fn(|h| run.iter().map(|day| day.hours[h]).sum()) });
    let (mut incidents, mut expected, mut variance, mut weighed) = (0.0, 0.0, 0.0, [0.0; 2]);
    for (earlier, later) in by_hour[0].iter().zip(&by_hour[1]).filter(|(a, b)| a.hours() > 0.0 && b.hours() > 0.0) {
        let share = later.hours() / (earlier.hours() + later.hours());
        let counts = [earlier, later].map(|tally| f64::from(tally.incidents));
        let both = counts[0] + counts[1];
        (incidents, expected) = (incidents + both, expected + both * share);
        variance += both * share * (1.0 - share);
        weighed = [weighed[0] + counts[0] * share, weighed[1] + counts[1] * (1.0 - share)];
    }
    if incidents < LEAST_INCIDENTS || runs.iter().any(|run| run.len() < LEAST_DAYS) {
        return None;
    }
    let expected = expected / incidents;
    let share = weighed[1] * expected / (weighed[1] * expected + weighed[0] * (1.0 - expected));
    let trials = variance / (expected * (1.0 - expected)) / dispersion(runs, &by_hour);
    let freedom = (runs[0].len() + runs[1].len() - 2) as f64;
    let ratio = |share: f64| share / (1.0 - share) * (1.0 - expected) / expected;
    let (low, high) = wilson(share, trials, t_quantile(tail, freedom)).into_inner();
    Some(RateRatio { ratio: ratio(share), low: ratio(low), high: ratio(high), confidence: 1.0 - 2.0 * tail })
}

/// How many times the variance of Poisson counts a run's total has: hard days exist, and they come together.
fn dispersion(runs: [&[CalendarDay]; 2], by_hour: &[[Tally; 24]; 2]) -> f64 {
    let rates: [f64; 24] = std::array::from_fn(|hour| {
        by_hour.iter().map(|run| run[hour]).sum::<Tally>().incidents_per_hour().unwrap_or(0.0)
    });
    let usual = |hours: &[Tally; 24]| hours.iter().zip(rates).map(|(tally, rate)| tally.hours() * rate).sum::<f64>();
    let (mut squares, mut neighbours, mut incidents) = (0.0, 0.0, 0.0);
    for (run, hours) in runs.iter().zip(by_hour) {
        let count = f64::from(hours.iter().copied().sum::<Tally>().incidents);
        let factor = count / usual(hours).max(f64::MIN_POSITIVE);
        let excess: Vec<f64> =
            run.iter().map(|day| f64::from(day.total().incidents) - factor * usual(&day.hours)).collect();
        squares += excess.iter().map(|excess| excess * excess).sum::<f64>();
        neighbours += excess.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>();
        incidents += count;
    }
    let days = (runs[0].len() + runs[1].len()) as f64;
    // Taking each run's own mean away makes its days look less alike, by about one in the number of days.
    let correlation = (neighbours / squares.max(f64::MIN_POSITIVE) + 2.0 / days).clamp(0.0, MOST_CORRELATION);
    (squares / incidents * days / (days - 2.0) * (1.0 + correlation) / (1.0 - correlation)).max(1.0)
}
