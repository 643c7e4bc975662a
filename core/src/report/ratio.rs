//! The ratio of two rates of incidents, and its interval.

use jiff::civil::Date;

use crate::statistics::{t_quantile, wilson};

/// Each side needs this many listened days, and both together this many incidents.
const LEAST_DAYS: usize = 5;
const LEAST_INCIDENTS: f64 = 10.0;
/// The correlation of one day with the next is estimated from few days, so it is not believed beyond this.
const MOST_CORRELATION: f64 = 0.6;

/// A rate of incidents as a multiple of an earlier one, at the same times of day and with the same detector.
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

/// What one day held in one stratum. Only the same strata are compared.
#[derive(Debug, Clone, Copy)]
pub(super) struct Count {
    pub date: Date,
    pub stratum: usize,
    pub hours: f64,
    pub incidents: f64,
}

/// Given the incidents of one stratum, the share in the later run is binomial. The interval is Wilson's for that share,
/// over all strata, with fewer trials where days vary more than chance would have it. Each run is in order of its days.
pub(super) fn rate_ratio(mut runs: [Vec<Count>; 2], tail: f64) -> Option<RateRatio> {
    let mut strata = vec![[(0.0, 0.0); 2]; runs.iter().flatten().map(|count| count.stratum).max()? + 1];
    for (side, run) in runs.iter().enumerate() {
        for count in run {
            let (hours, incidents) = &mut strata[count.stratum][side];
            (*hours, *incidents) = (*hours + count.hours, *incidents + count.incidents);
        }
    }
    let is_shared = |sides: &[(f64, f64); 2]| sides.iter().all(|(hours, _)| *hours > 0.0);
    runs.iter_mut().for_each(|run| run.retain(|count| is_shared(&strata[count.stratum])));
    let (mut incidents, mut expected, mut variance, mut weighed) = (0.0, 0.0, 0.0, [0.0; 2]);
    for &[(earlier_hours, earlier), (later_hours, later)] in strata.iter().filter(|sides| is_shared(sides)) {
        let (share, both) = (later_hours / (earlier_hours + later_hours), earlier + later);
        (incidents, expected) = (incidents + both, expected + both * share);
        variance += both * share * (1.0 - share);
        weighed = [weighed[0] + earlier * share, weighed[1] + later * (1.0 - share)];
    }
    let days = runs.each_ref().map(|run| by_day(run).count());
    if incidents < LEAST_INCIDENTS || days.iter().any(|&days| days < LEAST_DAYS) {
        return None;
    }
    let (expected, days) = (expected / incidents, (days[0] + days[1]) as f64);
    let share = weighed[1] * expected / (weighed[1] * expected + weighed[0] * (1.0 - expected));
    let rates: Vec<f64> = strata.iter().map(|[a, b]| (a.1 + b.1) / (a.0 + b.0)).collect();
    let trials = variance / (expected * (1.0 - expected)) / dispersion(&runs, &rates, days);
    let ratio = |share: f64| share / (1.0 - share) * (1.0 - expected) / expected;
    let (low, high) = wilson(share, trials, t_quantile(tail, days - 2.0)).into_inner();
    Some(RateRatio { ratio: ratio(share), low: ratio(low), high: ratio(high), confidence: 1.0 - 2.0 * tail })
}

/// How many times the variance of Poisson counts a run's total has: hard days exist, and they come together.
fn dispersion(runs: &[Vec<Count>; 2], rates: &[f64], days: f64) -> f64 {
    let total = |counts: &[Count]| counts.iter().map(|count| count.incidents).sum::<f64>();
    let usual = |counts: &[Count]| counts.iter().map(|count| count.hours * rates[count.stratum]).sum::<f64>();
    let (mut squares, mut neighbours, mut incidents) = (0.0, 0.0, 0.0);
    for run in runs {
        let factor = total(run) / usual(run).max(f64::MIN_POSITIVE);
        let excess: Vec<f64> = by_day(run).map(|day| total(day) - factor * usual(day)).collect();
        squares += excess.iter().map(|excess| excess * excess).sum::<f64>();
        neighbours += excess.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>();
        incidents += total(run);
    }
    // Taking each run's own mean away makes its days look less alike, by about one in the number of days.
    let correlation = (neighbours / squares.max(f64::MIN_POSITIVE) + 2.0 / days).clamp(0.0, MOST_CORRELATION);
    (squares / incidents * days / (days - 2.0) * (1.0 + correlation) / (1.0 - correlation)).max(1.0)
}

fn by_day(run: &[Count]) -> impl Iterator<Item = &[Count]> {
    run.chunk_by(|a, b| a.date == b.date)
}
